//! A network path to a test's own server that can break at a chosen byte.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};
use std::thread;

pub struct Relay {
    port: u16,
    server_port: u16,
    state: Arc<State>,
}

struct State {
    /// Of the server's bytes, how many may pass before one connection is cut.
    allowance: AtomicI64,
    closed: AtomicBool,
}

impl Relay {
    pub fn to(server_port: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let state = Arc::new(State { allowance: i64::MAX.into(), closed: false.into() });
        let shared = Arc::clone(&state);
        thread::spawn(move || {
            for client in listener.incoming().flatten().take_while(|_| !shared.closed.load(SeqCst))
            {
                let state = Arc::clone(&shared);
                thread::spawn(move || carry(&client, server_port, &state));
            }
        });
        Self { port, server_port, state }
    }

    /// `url`, changed to lead through this relay.
    pub fn reroute(&self, url: &str) -> String {
        url.replace(&format!(":{}/", self.server_port), &format!(":{}/", self.port))
    }

    /// Cuts the connection on which the server sends the last of its next `bytes` bytes.
    pub fn cut_after(&self, bytes: i64) {
        self.state.allowance.store(bytes, SeqCst);
    }

    pub fn has_cut(&self) -> bool {
        self.state.allowance.load(SeqCst) <= 0
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.state.closed.store(true, SeqCst);
        // Wakes the listener, so that it sees the flag.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn carry(client: &TcpStream, server_port: u16, state: &State) -> io::Result<()> {
    let server = &TcpStream::connect(("127.0.0.1", server_port))?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    thread::scope(|scope| {
        scope.spawn(|| {
            let _ = io::copy(&mut &*client, &mut &*server);
            server.shutdown(Shutdown::Both)
        });
        let _ = carry_replies(server, client, state);
        client.shutdown(Shutdown::Both)
    })
}

fn carry_replies(mut server: &TcpStream, mut client: &TcpStream, state: &State) -> io::Result<()> {
    let mut buffer = [0; 8192];
    loop {
        let length = server.read(&mut buffer)?;
        let allowed = state.allowance.fetch_sub(length as i64, SeqCst);
        if length == 0 || (1..=length as i64).contains(&allowed) {
            return Ok(());
        }
        client.write_all(&buffer[..length])?;
    }
}
