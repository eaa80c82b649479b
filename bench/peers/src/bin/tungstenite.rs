use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::fd::AsRawFd;
use std::time::Duration;

use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token};
use pitside_peers::{Job, Result, Tally};
use tungstenite::{Error, Message, WebSocket};

/// Reads until the job is done or the socket would block.
fn drain(socket: &mut WebSocket<impl Read + Write>, tally: &mut Tally) -> Result<()> {
    while !tally.done() {
        match socket.read() {
            Ok(Message::Text(text)) => tally.take(text.as_bytes()),
            Ok(Message::Binary(bytes)) => tally.take(&bytes),
            Ok(_) => {}
            Err(Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => break,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

fn run<Stream: Read + Write>(job: &Job, wrap: impl Fn(TcpStream) -> Result<Stream>) -> Result<()> {
    let host = if job.host.contains(':') { format!("[{}]", job.host) } else { job.host.clone() };
    let url = format!("{}://{host}:{}{}", if job.tls { "wss" } else { "ws" }, job.port, job.target);
    let mut tally = Tally::new(job);
    let mut poll = Poll::new()?;
    let mut sockets = Vec::new();
    for index in 0..job.connections {
        let tcp = TcpStream::connect((job.host.as_str(), job.port))?;
        tcp.set_nodelay(true)?;
        let (mut socket, _) = tungstenite::client(&url, wrap(tcp.try_clone()?)?).map_err(|error| error.to_string())?;
        if !job.subscribe.is_empty() {
            socket.send(Message::text(&job.subscribe))?;
        }
        tcp.set_nonblocking(job.spin || job.connections > 1)?;
        if job.connections > 1 {
            poll.registry().register(&mut SourceFd(&tcp.as_raw_fd()), Token(index), Interest::READABLE)?;
        }
        sockets.push(socket);
    }

    let mut events = Events::with_capacity(job.connections);
    while !tally.done() {
        if let [only] = sockets.as_mut_slice() {
            drain(only, &mut tally)?;
            continue;
        }
        poll.poll(&mut events, job.spin.then_some(Duration::ZERO))?;
        for event in &events {
            drain(&mut sockets[event.token().0], &mut tally)?;
        }
    }
    tally.finish()
}

fn main() -> Result<()> {
    let job = Job::from_arguments()?;
    if !job.tls {
        return run(&job, Ok);
    }
    let config = job.tls_config()?;
    run(&job, |tcp| {
        let session = rustls::ClientConnection::new(config.clone(), job.host.clone().try_into()?)?;
        Ok(rustls::StreamOwned::new(session, tcp))
    })
}
