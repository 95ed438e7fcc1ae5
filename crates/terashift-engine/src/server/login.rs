//! The password check, by the MD5 exchange that Redshift and all its clients know.

use std::sync::Arc;
use std::{fmt, io};

use async_trait::async_trait;
use futures::{Sink, SinkExt, Stream, StreamExt};
use pgwire::api::auth::md5pass::{Md5PasswordAuthStartupHandler, hash_md5_password};
use pgwire::api::auth::{
    AuthSource, DefaultServerParameterProvider, LoginInfo, Password, StartupHandler,
};
use pgwire::api::{ClientInfo, PgWireConnectionState};
use pgwire::error::{ErrorInfo, PgWireResult};
use pgwire::messages::{PgWireBackendMessage as Reply, PgWireFrontendMessage as Request};

/// The one password, which admits any user name.
pub struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret")
    }
}

#[async_trait]
impl AuthSource for Secret {
    async fn get_password(&self, login: &LoginInfo) -> PgWireResult<Password> {
        let salt: [u8; 4] = rand::random();
        let hash = hash_md5_password(login.user().unwrap_or_default(), &self.0, &salt);
        Ok(Password::new(Some(salt.into()), hash.into()))
    }
}

/// Whether the client gave the password. Anything else that it sends first ends the connection.
pub async fn admit<C>(client: &mut C, secret: Arc<Secret>) -> io::Result<bool>
where
    C: ClientInfo + Unpin + Send + Sync,
    C: Stream<Item = PgWireResult<Request>> + Sink<Reply, Error = io::Error>,
{
    let handler = Md5PasswordAuthStartupHandler::new(secret, Arc::new(server_parameters()));
    while let Some(Ok(request @ (Request::Startup(_) | Request::PasswordMessageFamily(_)))) =
        client.next().await
    {
        if let Err(error) = handler.on_startup(client, request).await {
            client.send(Reply::ErrorResponse(ErrorInfo::from(error).into())).await?;
            break;
        }
        if matches!(client.state(), PgWireConnectionState::ReadyForQuery) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn server_parameters() -> DefaultServerParameterProvider {
    let mut parameters = DefaultServerParameterProvider::default();
    parameters.server_version = "8.0.2".to_owned();
    parameters.date_style = "ISO, MDY".to_owned();
    parameters.time_zone = "UTC".to_owned();
    // A backslash in a literal is an escape, which a client that quotes values must know.
    parameters.standard_conforming_strings = false;
    parameters
}
