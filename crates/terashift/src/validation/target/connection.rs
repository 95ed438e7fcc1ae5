//! Connects to a cluster. No message repeats the URL, which may hold a password.

use std::time::Duration;

use itertools::Itertools;
use postgres::config::SslMode;
use postgres::{Client, Config};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::lost;
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(20);

/// TLS is required and verified unless the URL says `sslmode=disable`.
pub(in crate::validation) fn connect(url: &str) -> Result<Client> {
    let (address, query) =
        url.rsplit_once('?').filter(|(_, query)| !query.contains('@')).unwrap_or((url, ""));
    let setting =
        |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let others = query
        .split('&')
        .filter(|pair| !pair.starts_with("sslmode=") && !pair.starts_with("sslrootcert="))
        .join("&");
    let form = || {
        Error::Refused("the target is not a URL such as postgres://USER@HOST:5439/DATABASE".into())
    };
    let (_, address) = address.split_once("://").ok_or_else(form)?;
    let mut config: Config =
        format!("postgres://{address}?{others}").parse().map_err(|_| form())?;
    config.ssl_mode(if setting("sslmode") == Some("disable") {
        SslMode::Disable
    } else {
        SslMode::Require
    });
    config.connect_timeout(config.get_connect_timeout().copied().unwrap_or(TIMEOUT));
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    config.connect(verifier(setting("sslrootcert"))?).map_err(lost)
}

/// Trusts the system's authorities, or only those in the file `roots`.
fn verifier(roots: Option<&str>) -> Result<MakeRustlsConnect> {
    let mut store = rustls::RootCertStore::empty();
    match roots {
        None => store.add_parsable_certificates(rustls_native_certs::load_native_certs().certs),
        Some(path) => {
            let certificates = CertificateDer::pem_file_iter(path)
                .map_err(|error| Error::Refused(format!("cannot read {path}: {error}")))?;
            store.add_parsable_certificates(certificates.flatten())
        }
    };
    #[expect(
        deprecated,
        reason = "the provider with post-quantum key exchange takes minutes to build"
    )]
    let builder = rustls::ClientConfig::builder_with_provider(
        rustls::crypto::ring::default_provider().into(),
    );
    let builder = builder
        .with_safe_default_protocol_versions()
        .map_err(|error| Error::Refused(format!("cannot set up TLS: {error}")))?;
    Ok(MakeRustlsConnect::new(builder.with_root_certificates(store).with_no_client_auth()))
}
