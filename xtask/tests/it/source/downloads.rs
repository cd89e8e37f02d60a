use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::Stdio,
    sync::mpsc,
};

use slipway::unstable::Sha256;

use super::{FIX, MAIN, Project, file, read, tar_gz};
use crate::support::Run;

/// Gives these answers, one to each connection, and reports the first line of each request.
struct Server {
    url: String,
    requests: mpsc::Receiver<String>,
}

impl Server {
    fn start(answers: Vec<Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::channel();
        std::thread::spawn(move || {
            for answer in answers {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
                sender.send(request[0].clone()).unwrap();
                stream.write_all(&answer).unwrap();
            }
        });
        Self { url, requests }
    }

    fn requests(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }
}

fn answer(status: u16, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len()).as_bytes(), body]
        .concat()
}

fn archive() -> Vec<u8> {
    tar_gz(&[file("demo-1.0.0/src/main.cc", MAIN)])
}

fn project(urls: &str) -> Project {
    let project = Project::new();
    project.pin(urls, &format!("sha256: {}", Sha256::of(archive())));
    project
}

#[test]
fn outlasts_a_cut_connection_and_wrong_bytes_then_uses_the_cache() {
    let good = answer(200, &archive());
    let server = Server::start(vec![good[..good.len() - 20].to_vec(), answer(200, b"wrong bytes"), good]);
    let project = project(&format!("url: {}/v{{version}}.tar.gz", server.url));
    project.run("patches edit").ok().says("wrong checksum").says("trying again");
    assert_eq!(read(project.tree("").join("src/main.cc")), MAIN);
    assert_eq!(server.requests(), ["GET /v1.0.0.tar.gz HTTP/1.1"; 3]);

    project.run("clean trees").ok();
    assert_eq!(read(project.tree("--offline").join("src/main.cc")), MAIN);
}

#[test]
fn a_mirror_serves_when_the_first_url_is_gone() {
    let (first, mirror) = (Server::start(vec![answer(404, b"")]), Server::start(vec![answer(200, &archive())]));
    project(&format!("url: {}/a\n  mirrors: [{}/b]", first.url, mirror.url)).tree("");
    assert_eq!((first.requests().len(), mirror.requests().len()), (1, 1));
}

#[test]
fn wrong_bytes_are_named_and_not_kept_and_credentials_are_not_printed() {
    let server = Server::start(vec![answer(200, b"other"); 2]);
    let project = project(&format!("url: {}/a?token=hunter3", server.url.replace("//", "//me:hunter2@")));
    let ran = project.run("patches edit -v").exits(1).never_says("hunter");
    ran.says(&Sha256::of("other").to_string()).says(&Sha256::of(archive()).to_string());
    let cached = project.cache().join("downloads").join(Sha256::of(archive()).to_string());
    assert!(!cached.exists() && !cached.with_extension("part").exists());
    project.run("patches edit --offline").exits(1).says("not in the cache").never_says("hunter");
}

#[test]
fn a_damaged_cached_file_is_fetched_again() {
    let server = Server::start(vec![answer(200, &archive()); 2]);
    let project = project(&format!("url: {}/a", server.url));
    project.tree("");
    project.run("clean trees").ok();
    project.put(&format!("cache/downloads/{}", Sha256::of(archive())), "rot");
    project.run("patches edit").ok().says("is damaged");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn goes_through_a_proxy() {
    let (origin, proxy) = (Server::start(vec![answer(404, b"")]), Server::start(vec![answer(200, &archive())]));
    let project = project(&format!("url: {}/a", origin.url));
    let mut command = project.command("patches edit");
    command.envs(["HTTP_PROXY", "http_proxy"].map(|name| (name, &proxy.url)));
    command.env_remove("NO_PROXY").env_remove("no_proxy").run().ok();
    assert_eq!(proxy.requests(), [format!("GET {}/a HTTP/1.1", origin.url)]);
}

#[test]
fn processes_that_share_a_cache_download_once() {
    let server = Server::start(vec![answer(200, &archive()); 4]);
    let project = project(&format!("url: {}/a", server.url));
    let start = |profile| {
        let mut command = project.command(&format!("patches edit -q --profile {profile}"));
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    for mut child in ["release", "debug", "release", "debug"].map(start) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_cherry_pick_is_fetched_from_its_page_and_checked() {
    let server = Server::start(vec![answer(200, FIX.as_bytes()); 3]);
    let project = Project::new();
    let pick = |page: &str, diff: &str| {
        let (url, sha256) = (&server.url, Sha256::of(diff));
        project.patch("pick", &format!("cherry_pick: {{ url: {url}/org/repo/{page}, sha256: {sha256} }}"));
    };
    pick("pull/12/files", FIX);
    assert!(read(project.tree("").join("src/main.cc")).contains("return 11"));
    assert_eq!(server.requests(), ["GET /org/repo/pull/12.diff HTTP/1.1"]);
    project.run("patches check --offline").ok();

    pick("commit/abc123", "another diff");
    project.run("patches check").exits(1).says("commit/abc123.diff: wrong checksum");
}
