use cosy_server::Config;
use cosy_studio::voices::Library;
use serde_json::json;

use crate::{SPEECH, start};

#[test]
fn a_bad_order_is_refused_with_its_field() {
    let server = start(Config::default());
    for (field, value, status, code) in [
        ("input", json!(null), 400, "invalid_value"),
        ("input", json!(7), 400, "invalid_value"),
        ("input", json!(" … "), 400, "nothing_to_speak"),
        ("input", json!("é".repeat(4097)), 400, "string_above_max_length"),
        ("input", json!("Wait. [pause 600s] ".repeat(4)), 400, "invalid_value"),
        ("instructions", json!("a".repeat(4097)), 400, "string_above_max_length"),
        ("speed", json!(4.5), 400, "invalid_value"),
        ("speed", json!(1e300), 400, "invalid_value"),
        ("seed", json!(-1), 400, "invalid_value"),
        ("language", json!("Elvish"), 400, "invalid_value"),
        ("response_format", json!("wma"), 400, "invalid_value"),
        ("stream_format", json!("socket"), 400, "invalid_value"),
        ("voice", json!("nobody"), 400, "voice_not_found"),
        ("model", json!("tts-10"), 404, "model_not_found"),
    ] {
        let mut order = json!({ "input": "Hello there." });
        order[field] = value;
        assert_eq!(server.speak(&order).refused(status, code)["param"], field);
    }
    server.ask("POST", SPEECH, &[], "[1").refused(400, "invalid_json");
    server.ask("POST", SPEECH, &[("expect", "100-continue")], &" ".repeat(140_000)).refused(413, "body_too_large");
    server.ask("GET", SPEECH, &[], "").refused(405, "wrong_method");
    server.ask("GET", "/v1/chat", &[], "").refused(404, "unknown_url");
    server.wait_for(0, 0);
}

#[test]
fn a_request_names_voices_of_the_library_and_never_files() {
    let server = start(Config::default());
    let (library, file) = (Library::new(&server.home), server.home.root().join("outside.cosyvoice"));
    library.export("bass", &file).unwrap();
    library.import(&file, Some("Onyx"), false).unwrap();
    let speak = |voice| server.speak(&json!({ "input": "Good morning.", "voice": voice, "seed": 1 }));

    for path in [file.to_str().unwrap(), "../outside", "../outside.cosyvoice"] {
        speak(json!(path)).refused(400, "voice_not_found");
    }
    let model_folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../models/mini");
    server.speak(&json!({ "input": "Hello.", "model": model_folder })).refused(404, "model_not_found");

    let [alto, bass] = ["alto", "bass"].map(|name| speak(json!(name)).audio());
    assert!(alto != bass);
    assert!(speak(json!("alloy")).audio() == alto);
    assert!(speak(json!({ "id": "onyx" })).audio() == bass);
    let ids = |path| server.get(path)["data"].as_array().unwrap().iter().map(|it| it["id"].clone()).collect::<Vec<_>>();
    assert_eq!(ids("/v1/audio/voices"), ["alto", "bass", "Onyx"]);
    assert_eq!(ids("/v1/models")[..2], ["mini", "tts-1"]);
}

#[test]
fn strangers_are_turned_away() {
    let origins = vec!["https://app.example/".into()];
    let server = start(Config { key: Some("secret".into()), origins, ..Config::default() });
    let models = |headers: &[_]| server.ask("GET", "/v1/models", headers, "");
    let (key, page) = (("authorization", "Bearer secret"), ("origin", "https://app.example"));

    assert_eq!(models(&[key]).status, 200);
    assert_eq!(server.get("/health")["status"], "ok");
    server.speak(&json!({ "input": "Hello." })).refused(401, "invalid_api_key");
    for wrong in ["Bearer secre", "Bearer secrets", "Basic secret", "secret"] {
        models(&[("authorization", wrong)]).refused(401, "invalid_api_key");
    }
    models(&[key, ("host", "other.example")]).refused(403, "foreign_host");
    for origin in ["https://other.example", "https://app.example.other.example", "null"] {
        models(&[key, ("origin", origin)]).refused(403, "foreign_origin");
    }
    assert_eq!(models(&[key, page]).headers["access-control-allow-origin"], page.1);
    let preflight = server.ask("OPTIONS", SPEECH, &[page, ("access-control-request-headers", "authorization")], "");
    assert_eq!(preflight.status, 204);
    assert_eq!(preflight.headers["access-control-allow-headers"], "authorization");
}
