//! The engine over the PostgreSQL protocol. pgwire frames the messages and checks the password.

mod connection;
mod encoding;
mod login;
mod parameters;
mod psql;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use futures::{SinkExt, StreamExt};
use pgwire::messages::PgWireFrontendMessage as Request;

use self::connection::Connection;
use self::login::Secret;
use crate::Engine;

/// Enough that a session need not grow its stack for each statement.
const STACK_BYTES: usize = 256 << 20;
const LOGIN_TIMEOUT: Duration = Duration::from_secs(60);
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Listens on loopback only.
pub struct Server(TcpListener);

impl Server {
    /// Port 0 asks for any free one.
    pub fn bind(port: u16) -> io::Result<Self> {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map(Self)
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// Gives each connection a thread, because a session blocks while it waits for a lock.
    pub fn run(self, engine: &Engine, password: &str) -> ! {
        let secret = Arc::new(Secret(password.to_owned()));
        loop {
            let (engine, secret) = (engine.clone(), secret.clone());
            let started = self.0.accept().and_then(|(stream, _)| {
                let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                thread.spawn(move || converse(stream, &engine, secret))
            });
            // Files or threads have run out, until some connection closes.
            if started.is_err() {
                std::thread::sleep(ACCEPT_PAUSE);
            }
        }
    }
}

/// However this ends, the session is dropped, which rolls its transaction back.
fn converse(stream: TcpStream, engine: &Engine, secret: Arc<Secret>) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    stream.set_nonblocking(true)?;
    let login = async {
        let stream = tokio::net::TcpStream::from_std(stream)?;
        let Some(mut socket) = pgwire::tokio::server::negotiate_tls::<()>(stream, None).await?
        else {
            return Ok(None);
        };
        io::Result::Ok(login::admit(&mut socket, secret).await?.then_some(socket))
    };
    let admitted = runtime.block_on(async { tokio::time::timeout(LOGIN_TIMEOUT, login).await })?;
    let Some(mut socket) = admitted? else { return Ok(()) };

    let (mut connection, mut batch) = (Connection::new(engine.session()), Vec::new());
    while let Some(Ok(request)) = runtime.block_on(socket.next()) {
        let awaits_reply = match request {
            Request::Terminate(_) => break,
            Request::Query(_) | Request::Sync(_) | Request::Flush(_) => true,
            _ => false,
        };
        batch.push(request);
        if awaits_reply {
            let replies = connection.answer(std::mem::take(&mut batch));
            runtime.block_on(socket.send_all(&mut futures::stream::iter(replies).map(Ok)))?;
        }
    }
    Ok(())
}
