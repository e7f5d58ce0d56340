use std::fs;
use std::path::{Path, PathBuf};

use cosy_studio::models::{CATALOGUE, Models};
use cosy_studio::speech::Speaker;
use cosy_studio::{Code, Home, Result};
use cosyvoice::{Cancel, DeviceChoice, Options};

fn mini() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models/mini")
}

fn import(models: &Models, source: &Path, name: Option<&str>) -> Result<String> {
    models.import(source, name, &Cancel::default(), &mut |_| ())
}

fn refusal(models: &Models, name: Option<&str>) -> Code {
    models.resolve(name).err().expect("it should be refused").code()
}

#[test]
fn the_demo_model_stands_in_until_one_is_imported() {
    let folder = tempfile::tempdir().unwrap();
    let models = Models::new(&Home::at(folder.path()));
    assert!(models.resolve(None).unwrap().is_stand_in && !models.resolve(Some("mini")).unwrap().is_stand_in);
    assert_eq!(refusal(&models, Some("cosyvoice3")), Code::ModelNeeded);
    assert_eq!(refusal(&models, Some("whisper-base")), Code::InvalidInput);
    assert_eq!(refusal(&models, Some("nothing")), Code::NotFound);

    assert_eq!(import(&models, &mini(), None).unwrap(), "mini-imported");
    assert_eq!(import(&models, &mini(), None).unwrap_err().code(), Code::AlreadyExists);
    let model = models.resolve(None).unwrap();
    assert!(model.name == "mini-imported" && !model.is_stand_in && model.files.frontend().is_ok());
    models.remove("mini-imported").unwrap();
    assert!(models.resolve(None).unwrap().is_stand_in);
}

#[test]
fn a_removed_model_takes_its_prepared_weights_and_leaves_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::at(folder.path());
    let models = Models::new(&home);
    let load = |name| {
        let options = Options { device: DeviceChoice::Cpu, threads: Some(1), ..Options::default() };
        Speaker::load(&home, &models.resolve(Some(name)).unwrap(), &options).unwrap();
    };
    let cached =
        || -> Vec<_> { home.cache().join("weights").read_dir().unwrap().map(|it| it.unwrap().path()).collect() };
    load("mini");
    let before = cached();
    import(&models, &mini(), Some("mine")).unwrap();
    load("mine");
    assert!(cached().len() > before.len());
    models.remove("Mine").unwrap();
    assert_eq!(cached(), before);
}

#[test]
fn names_stay_inside_the_library() {
    let folder = tempfile::tempdir().unwrap();
    let models = Models::new(&Home::at(folder.path()));
    let name = import(&models, &mini(), Some("../X")).unwrap();
    assert_eq!(models.folder(&name).unwrap().parent().unwrap(), folder.path().join("models"));
    for outside in ["..", ".", "", "../models"] {
        assert_eq!(models.remove(outside).unwrap_err().code(), Code::NotFound);
    }
    assert!(models.folder(&name).is_some());
}

#[test]
fn a_folder_is_used_in_place_and_missed_when_it_goes() {
    let folder = tempfile::tempdir().unwrap();
    let models = Models::new(&Home::at(folder.path()));
    let (disk, unplugged) = (folder.path().join("disk"), folder.path().join("unplugged"));
    fs::rename(models.folder(&import(&models, &mini(), None).unwrap()).unwrap(), &disk).unwrap();
    models.set_default(disk.to_str().unwrap()).unwrap();
    assert_eq!(Path::new(&models.resolve(None).unwrap().name), disk);
    fs::rename(&disk, &unplugged).unwrap();
    assert_eq!(refusal(&models, None), Code::NotFound);

    let flow = fs::File::options().write(true).open(unplugged.join("flow.pt")).unwrap();
    flow.set_len(flow.metadata().unwrap().len() - 2000).unwrap();
    let error = import(&models, &unplugged, None).unwrap_err();
    assert!(error.code() == Code::BadModel && error.to_string().contains("flow.pt"), "{error}");
    assert!(models.folder("unplugged").is_none());
}

#[test]
fn every_download_is_pinned() {
    for file in CATALOGUE.iter().flat_map(|entry| entry.files) {
        assert!(hex::decode(file.sha256).is_ok_and(|hash| hash.len() == 32) && file.bytes > 0, "{}", file.path);
    }
}
