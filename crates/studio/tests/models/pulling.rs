use std::fs;
use std::time::Duration;

use cosy_studio::models::{Entry, Hub, Kind, ModelInfo, Models, Source};
use cosy_studio::{Code, Home, Result, Settings};
use cosyvoice::Cancel;
use sha2::{Digest, Sha256};

use crate::server::{Reply, Reply::*, Server, content};

struct Setup {
    folder: tempfile::TempDir,
    server: Server,
    models: Models,
}

impl Setup {
    fn new(replies: &[Reply]) -> Self {
        let sha256 = hex::encode(Sha256::digest(content())).leak();
        let entry = |name, kind, bytes| {
            let files = vec![Source::Hub("owner/repository", "abc").file("sub/weights", bytes, sha256)].leak();
            Entry { name, kind, description: "", files }
        };
        let catalogue = vec![
            entry("one", Kind::Speech, 1_000_000),
            entry("twin", Kind::Whisper, 1_000_000),
            entry("huge", Kind::Speech, 1 << 60),
        ];
        let (folder, server) = (tempfile::tempdir().unwrap(), Server::start(replies));
        let hub = Hub { endpoint: format!("{}/", server.address), first_wait: Duration::from_millis(1) };
        Self { models: Models::with_catalogue(&Home::at(folder.path()), catalogue.leak(), hub), folder, server }
    }

    fn pull(&self, name: &str) -> Result<()> {
        self.models.pull(name, &Cancel::default(), &mut |_| ())
    }

    fn row(&self) -> ModelInfo {
        self.models.list().unwrap().remove(1)
    }

    #[track_caller]
    fn assert_whole(&self, name: &str) {
        assert!(fs::read(self.models.folder(name).unwrap().join("sub/weights")).unwrap() == content());
    }
}

#[test]
fn a_pull_asks_for_the_pinned_revision_and_becomes_the_default() {
    let setup = Setup::new(&[]);
    let mut progress = Vec::new();
    setup.models.pull("ONE", &Cancel::default(), &mut |now| progress.push((now.done, now.total))).unwrap();
    setup.assert_whole("one");
    assert_eq!(setup.server.requests.lock().unwrap()[0].0, "/owner/repository/resolve/abc/sub/weights");
    assert!(progress.is_sorted() && progress.last() == Some(&(1_000_000, 1_000_000)));
    assert!(setup.row().installed && setup.row().default);
    setup.models.remove("one").unwrap();
    assert!(!setup.row().installed && Settings::load(&Home::at(setup.folder.path())).unwrap().model.is_none());
}

#[test]
fn passing_faults_are_overcome_without_fetching_anything_twice() {
    let cases: [(&[Reply], &[usize]); 4] = [
        (&[Redirect, Drop(1000), Redirect], &[0, 0, 1000, 1000]),
        (&[Drop(1000), IgnoreRange], &[0, 1000]),
        (&[Status(429), Status(500), Drop(0), Status(503)], &[0; 5]),
        (&[Drop(10); 7], &[0, 10, 20, 30, 40, 50, 60, 70]),
    ];
    for (replies, starts) in cases {
        let setup = Setup::new(replies);
        setup.pull("one").unwrap();
        setup.assert_whole("one");
        assert_eq!(setup.server.starts(), starts);
    }
}

#[test]
fn lasting_faults_install_nothing_and_a_later_pull_succeeds() {
    let cases: [(&[Reply], &str, u64); 6] = [
        (&[Status(403)], "403", 0),
        (&[Status(429); 5], "429", 0),
        (&[Status(500); 5], "500", 0),
        (&[WrongBytes], "SHA-256", 0),
        (&[Drop(1000), SignInPage], "wrong size", 1000),
        (&[Drop(1000), Drop(0), Drop(0), Drop(0), Drop(0)], "where it stopped", 1000),
    ];
    for (replies, cause, kept) in cases {
        let setup = Setup::new(replies);
        let error = setup.pull("one").unwrap_err();
        assert!(error.code() == Code::Download && error.to_string().contains(cause), "{error}");
        assert_eq!((setup.row().installed, setup.row().downloaded), (false, kept));
        setup.pull("one").unwrap();
        setup.assert_whole("one");
    }
}

#[test]
fn a_stalled_download_excludes_others_pauses_and_resumes() {
    let setup = Setup::new(&[Stall(600_000)]);
    let cancel = Cancel::default();
    let paused = setup.models.pull("one", &cancel, &mut |now| {
        if now.done > 500_000 {
            assert_eq!(setup.pull("one").unwrap_err().code(), Code::Busy);
            assert_eq!(setup.models.remove("one").unwrap_err().code(), Code::Busy);
            cancel.cancel();
        }
    });
    assert_eq!(paused.unwrap_err().code(), Code::Cancelled);
    let kept = setup.row().downloaded as usize;
    setup.pull("one").unwrap();
    setup.assert_whole("one");
    assert!(kept > 500_000 && setup.server.starts() == [0, kept]);
}

#[test]
fn damage_on_disk_is_repaired() {
    let setup = Setup::new(&[Drop(1000), Status(403)]);
    setup.pull("one").unwrap_err();
    fs::write(setup.folder.path().join("models/.one.partial/sub/weights"), [0; 1000]).unwrap();
    setup.pull("one").unwrap();
    setup.pull("one").unwrap();
    assert_eq!(setup.server.starts(), [0, 1000, 1000, 0]);
    fs::write(setup.models.folder("one").unwrap().join("sub/weights"), vec![0; 1_000_000]).unwrap();
    setup.pull("one").unwrap();
    setup.assert_whole("one");
}

#[test]
fn a_file_that_another_model_has_is_not_downloaded_again() {
    let setup = Setup::new(&[]);
    setup.pull("one").unwrap();
    setup.pull("twin").unwrap();
    assert!(setup.row().default && setup.models.whisper().is_some() && setup.server.starts() == [0]);
    setup.models.remove("one").unwrap();
    setup.assert_whole("twin");
}

#[test]
fn too_little_room_is_found_before_any_request() {
    let setup = Setup::new(&[]);
    assert_eq!(setup.pull("huge").unwrap_err().code(), Code::DiskFull);
    assert!(setup.server.starts().is_empty());
}

#[test]
fn a_catalogue_file_is_recognised_and_checked_on_import() {
    let setup = Setup::new(&[]);
    let file = setup.folder.path().join("download (1)");
    let import = || setup.models.import(&file, None, &Cancel::default(), &mut |_| ());
    fs::write(&file, vec![0; 1_000_000]).unwrap();
    assert_eq!((import().unwrap_err().code(), setup.models.whisper()), (Code::BadModel, None));
    fs::write(&file, content()).unwrap();
    assert_eq!(import().unwrap(), "twin");
    setup.assert_whole("twin");
}
