//! Serves a folder over HTTP on loopback, as a chart repository or a download page does.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

/// Returns its URL.
pub fn serve_folder(folder: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let name = request.first().and_then(|line| line.split(' ').nth(1)?.rsplit('/').next());
            let body = std::fs::read(folder.join(name.unwrap_or_default()));
            let (status, body) = body.map_or(("404 Not Found", Vec::new()), |it| ("200 OK", it));
            let head = format!(
                "Content-Type: application/gzip\r\nContent-Length: {}\r\nConnection: close",
                body.len()
            );
            _ = write!(client, "HTTP/1.1 {status}\r\n{head}\r\n\r\n")
                .and_then(|()| client.write_all(&body));
        }
    });
    url
}
