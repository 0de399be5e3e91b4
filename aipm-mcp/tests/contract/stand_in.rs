//! A server that records requests and answers as told.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

pub(crate) struct StandIn {
    pub(crate) url: String,
    heads: Arc<Mutex<Vec<Vec<String>>>>,
}

/// What to send back.
pub(crate) enum Answer {
    Bytes(String),
    /// Nothing, until the client hangs up.
    Silence,
}

pub(crate) fn answer(status: u16, body: impl ToString) -> Answer {
    let body = body.to_string();
    let head =
        format!("HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}", body.len());
    Answer::Bytes(format!("{head}\r\n\r\n{body}"))
}

impl StandIn {
    /// `reply` is given a request as `METHOD /path?query`.
    pub(crate) fn new(mut reply: impl FnMut(&str) -> Answer + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let heads = Arc::<Mutex<Vec<_>>>::default();
        let recorded = Arc::clone(&heads);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let mut head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let Some(request) = head.first_mut() else { continue };
                *request = request.trim_end_matches(" HTTP/1.1").to_owned();
                let answer = reply(request);
                recorded.lock().unwrap().push(head);
                match answer {
                    Answer::Bytes(bytes) => _ = stream.write_all(bytes.as_bytes()),
                    Answer::Silence => {
                        _ = stream.read(&mut [0]);
                        recorded.lock().unwrap().push(vec!["hung up".to_owned()]);
                    }
                }
            }
        });
        Self { url, heads }
    }

    pub(crate) fn always(status: u16, body: impl ToString) -> Self {
        let body = body.to_string();
        Self::new(move |_| answer(status, &body))
    }

    /// Takes the requests so far, each as its lines.
    pub(crate) fn heads(&self) -> Vec<Vec<String>> {
        std::mem::take(&mut self.heads.lock().unwrap())
    }

    pub(crate) fn requests(&self) -> Vec<String> {
        self.heads().into_iter().map(|mut head| head.remove(0)).collect()
    }
}

/// A URL at which nothing listens, and the connection that keeps others from taking its port.
pub(crate) fn dead_url() -> (String, impl Sized) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let holder = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (format!("http://{}", holder.local_addr().unwrap()), (holder, listener))
}
