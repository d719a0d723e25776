//! A small HTTP server that answers as a test tells it, and notes what it is asked.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone, Debug)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    pub method: String,
    /// With the query.
    pub target: String,
    headers: Vec<(String, String)>,
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    pub fn header(&self, wanted: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        found.map(|(_, value)| &**value)
    }
}

pub struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        let len = body.len();
        Self { status, headers: Vec::new(), body }.with("Content-Length", len)
    }

    /// The range of a file that is asked for, with a tag that follows its content.
    pub fn file(request: &Request, content: &[u8]) -> Self {
        let range =
            request.header("Range").and_then(|it| it.strip_prefix("bytes=")?.split_once('-'));
        let reply = match range.map(|(first, last)| (first.parse().unwrap(), last.parse())) {
            None => Self::new(200, content),
            Some((first, _)) if first >= content.len() => Self::new(416, ""),
            Some((first, last)) => {
                let last = last.unwrap_or(usize::MAX).min(content.len() - 1);
                let range = format!("bytes {first}-{last}/{}", content.len());
                Self::new(206, &content[first..=last]).with("Content-Range", range)
            }
        };
        let reply = reply.with("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT");
        reply.with("ETag", format!("\"{}\"", hash(content)))
    }

    pub fn with(self, name: &'static str, value: impl ToString) -> Self {
        let mut reply = self.without(name);
        reply.headers.push((name, value.to_string()));
        reply
    }

    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|(other, _)| *other != name);
        self
    }

    /// The connection drops halfway through the body.
    pub fn dropped(mut self) -> Self {
        self.body.truncate(self.body.len() / 2);
        self
    }

    /// Half the body, which claims to be all of it.
    pub fn short(self) -> Self {
        let len = self.body.len() / 2;
        self.dropped().with("Content-Length", len)
    }
}

/// Forty hexadecimal digits that follow the length and the last bytes.
pub fn hash(content: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    (content.len(), &content[content.len().saturating_sub(64)..]).hash(&mut hasher);
    format!("{:040x}", hasher.finish())
}

pub struct Server {
    pub url: String,
    log: Arc<Mutex<Log>>,
}

#[derive(Default)]
struct Log {
    requests: Vec<Request>,
    bytes_sent: usize,
}

impl Server {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), log: Arc::default() };
        let shared = Arc::new((server.log.clone(), answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let shared = shared.clone();
                thread::spawn(move || serve(stream, &shared.0, &shared.1));
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().requests.clone()
    }

    pub fn bytes_sent(&self) -> usize {
        self.log.lock().unwrap().bytes_sent
    }
}

/// One request to a connection.
fn serve(
    mut stream: TcpStream,
    log: &Mutex<Log>,
    answer: impl Fn(&Request) -> Reply,
) -> Option<()> {
    let (mut text, mut reader) = (String::new(), BufReader::new(&stream));
    while reader.read_line(&mut text).ok()? > 2 {}
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(text.as_bytes()).ok()?;
    let headers =
        parsed.headers.iter().map(|it| (it.name.into(), String::from_utf8_lossy(it.value).into()));
    let request = {
        let mut log = log.lock().unwrap();
        let (number, method, target) =
            (log.requests.len(), parsed.method?.into(), parsed.path?.into());
        log.requests.push(Request { number, method, target, headers: headers.collect() });
        log.requests[number].clone()
    };
    let reply = answer(&request);
    let body = if request.method == "HEAD" { &[] } else { &reply.body[..] };
    log.lock().unwrap().bytes_sent += body.len();
    let mut head = format!("HTTP/1.1 {} -\r\nConnection: close\r\n", reply.status);
    head.extend(reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    stream.write_all(&[head.as_bytes(), b"\r\n", body].concat()).ok()
}
