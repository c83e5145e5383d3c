//! Builds the HTTP client.
//!
//! kube's own speaks HTTP/1 and leaves Nagle's algorithm on, so each request in flight costs a TLS
//! handshake and a stall of 40 ms. Ours sends them all over one HTTP/2 connection, as kubectl does.

use hyper_rustls::{FixedServerNameResolver, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use kube::client::ConfigExt;
use kube::{Client, Config};
use tower::{BoxError, ServiceBuilder};
use tower_http::decompression::DecompressionLayer;

pub fn build(mut config: Config) -> Result<Client, BoxError> {
    if config.proxy_url.is_some() {
        // kube knows every kind of proxy, but would try a dead aggregated API fifteen times.
        config.default_retry = false;
        return Ok(Client::try_from(config)?);
    }
    // On loopback, packing a reply takes longer than sending it.
    config.disable_compression |=
        matches!(config.cluster_url.host(), Some("127.0.0.1" | "localhost"));
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let mut tls = HttpsConnectorBuilder::new()
        .with_tls_config(config.rustls_client_config()?)
        .https_or_http();
    if let Some(name) = config.tls_server_name.clone() {
        tls = tls.with_server_name_resolver(FixedServerNameResolver::new(name.try_into()?));
    }
    let http = hyper_util::client::legacy::Client::builder(TokioExecutor::new())
        .build(tls.enable_all_versions().wrap_connector(tcp));
    let service = ServiceBuilder::new()
        .layer(config.base_uri_layer())
        .layer(DecompressionLayer::new().gzip(!config.disable_compression))
        .option_layer(config.auth_layer()?)
        .layer(config.extra_headers_layer()?)
        .map_err(BoxError::from)
        .service(http);
    Ok(Client::new(service, config.default_namespace))
}
