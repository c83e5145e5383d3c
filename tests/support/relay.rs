//! Stands between a client and the real API server, to log requests and to fake the few faults
//! that a real one will not produce on demand.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};

use super::api_server::Namespace;

/// What to do with a request.
pub enum Fate {
    Forward,
    /// Answer with this status, these header lines and this body.
    Answer(u16, &'static str, &'static str),
    Hang,
}

pub struct Relay {
    /// The flag that sends a client here.
    pub flag: String,
    requests: Arc<Mutex<Vec<String>>>,
    proxy: Child,
}

impl Relay {
    /// `decide` gets each request's first line, such as `GET /api HTTP/1.1`.
    pub fn to(
        namespace: &Namespace,
        decide: impl Fn(&str) -> Fate + Send + Sync + 'static,
    ) -> Self {
        let mut kubectl = namespace.command("kubectl");
        let mut proxy = kubectl.args(["proxy", "--port=0"]).stdout(Stdio::piped()).spawn().unwrap();
        let mut greeting = String::new();
        BufReader::new(proxy.stdout.as_mut().unwrap()).read_line(&mut greeting).unwrap();
        let server = greeting.trim().rsplit(' ').next().unwrap().to_owned();

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let flag = format!("--kube-apiserver=http://{}", listener.local_addr().unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::new((server, decide, Arc::clone(&requests)));
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let shared = Arc::clone(&shared);
                std::thread::spawn(move || {
                    let (server, decide, requests) = &*shared;
                    let (head, body) = read_request(&mut &client)?;
                    let line = head.lines().next().unwrap_or_default();
                    requests.lock().unwrap().push(line.to_owned());
                    serve(&client, decide(line), server, &head, &body)
                });
            }
        });
        Self { flag, requests, proxy }
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        _ = self.proxy.kill().and_then(|()| self.proxy.wait());
    }
}

/// The head of an HTTP/1 request, without its blank line, and its body.
pub fn read_request(stream: &mut impl Read) -> std::io::Result<(String, Vec<u8>)> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head)? > "\r\n".len() {}
    let lowercase = head.to_lowercase();
    let length = lowercase.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    Ok((head.trim_end().to_owned(), body))
}

pub fn response(status: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status} \r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    )
}

fn serve(
    mut client: &TcpStream,
    fate: Fate,
    server: &str,
    head: &str,
    body: &[u8],
) -> std::io::Result<()> {
    match fate {
        Fate::Answer(status, headers, body) => {
            client.write_all(response(status, headers, body).as_bytes())
        }
        Fate::Hang => client.read_to_end(&mut Vec::new()).map(drop),
        Fate::Forward => {
            let mut server = TcpStream::connect(server)?;
            server
                .write_all(&[head.as_bytes(), b"\r\nConnection: close\r\n\r\n", body].concat())?;
            std::io::copy(&mut server, &mut client).map(drop)
        }
    }
}
