//! Who may ask. A web page can reach loopback too: openly, with its Origin, or under its own name, by DNS rebinding.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::failure::Failure;
use crate::reply::SEED;
use crate::routes::HEALTH;
use crate::{Config, Service};

pub async fn guard(State(service): State<Arc<Service>>, request: Request, next: Next) -> Response {
    let (config, headers) = (&service.config, request.headers());
    let origin = headers.get(header::ORIGIN).cloned();
    let forbidden = |code, message| Failure::new(StatusCode::FORBIDDEN, code, message).into_response();
    if !headers.get(header::HOST).is_some_and(|host| is_own_host(config, host)) {
        return forbidden("foreign_host", "the Host header is not this server's; see `cosy serve --allow-host`");
    }
    if origin.as_ref().is_some_and(|origin| !is_allowed_origin(config, origin)) {
        return forbidden("foreign_origin", "this web page may not call the server; see `cosy serve --allow-origin`");
    }
    let mut response = if origin.is_some() && request.method() == Method::OPTIONS {
        preflight(headers)
    } else if request.uri().path() == HEALTH || config.key.as_ref().is_none_or(|key| bears(headers, key)) {
        next.run(request).await
    } else {
        let message = "the key is missing or wrong; send it as `Authorization: Bearer KEY`";
        Failure::new(StatusCode::UNAUTHORIZED, "invalid_api_key", message).into_response()
    };
    if let Some(origin) = origin {
        response.headers_mut().extend([
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin),
            (header::ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue::from_static(SEED)),
            (header::VARY, header::ORIGIN.into()),
        ]);
    }
    response
}

fn is_own_host(config: &Config, host: &HeaderValue) -> bool {
    let Ok(authority) = Authority::try_from(host.as_bytes()) else { return false };
    let is_this = |name: &str| name.eq_ignore_ascii_case(authority.host());
    // Rebinding needs a name, so a server that is open to the network answers at whichever address led to it.
    let address = authority.host().trim_matches(['[', ']']).parse::<IpAddr>();
    address.is_ok_and(|address| address.to_canonical().is_loopback() || !config.is_loopback())
        || is_this("localhost")
        || config.hosts.iter().any(|name| is_this(name.parse::<Authority>().as_ref().map_or(name, Authority::host)))
}

fn is_allowed_origin(config: &Config, origin: &HeaderValue) -> bool {
    let is_this = |allowed: &String| allowed.trim_end_matches('/').as_bytes().eq_ignore_ascii_case(origin.as_bytes());
    config.origins.iter().any(is_this)
}

fn preflight(headers: &HeaderMap) -> Response {
    let mut response = (StatusCode::NO_CONTENT, [(header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST")]).into_response();
    let wanted = headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    response.headers_mut().extend(wanted.map(|wanted| (header::ACCESS_CONTROL_ALLOW_HEADERS, wanted)));
    response
}

fn bears(headers: &HeaderMap, key: &str) -> bool {
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    // BLAKE3's hashes are compared in constant time, and hide the key's length too.
    credentials.is_some_and(|(scheme, token)| {
        scheme.eq_ignore_ascii_case("bearer") && blake3::hash(token.trim().as_bytes()) == blake3::hash(key.as_bytes())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_loopback_or_named_by_the_owner() {
        let local = Config { hosts: vec!["tts.example:8880".into()], ..Config::default() };
        let open = Config { address: "0.0.0.0:1".parse().unwrap(), ..local.clone() };
        let answer = |host| [&local, &open].map(|config| is_own_host(config, &HeaderValue::from_static(host)));
        for host in ["localhost", "LocalHost:80", "127.0.0.1:8880", "[::1]:8880", "tts.example", "TTS.example:443"] {
            assert_eq!(answer(host), [true, true], "{host}");
        }
        for host in ["", "other.example", "localhost.other.example", "127.0.0.1.example", "localhost@other.example"] {
            assert_eq!(answer(host), [false, false], "{host}");
        }
        assert_eq!(answer("192.0.2.7:8880"), [false, true]);
    }
}
