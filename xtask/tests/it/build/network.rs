//! Downloads and remote caches, over loopback.

use std::{
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use camino::Utf8Path;
use slipway::unstable::{Sha256, files};

use super::{LINUX, LINUX_ARCHIVE, Project, answer, outcome};
use crate::support::{Run, put};

/// Serves one body at every path, each time after `delay`.
pub struct Server {
    pub url: String,
    open: Arc<AtomicBool>,
}

impl Server {
    pub fn start(body: Vec<u8>, delay: Duration) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, open) = (format!("http://{}", listener.local_addr().unwrap()), Arc::new(AtomicBool::new(true)));
        let still_open = open.clone();
        let response = [
            format!("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len()).into_bytes(),
            body,
        ]
        .concat();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().take_while(|_| still_open.load(SeqCst)) {
                let response = response.clone();
                std::thread::spawn(move || {
                    BufReader::new(&stream)
                        .lines()
                        .map_while(Result::ok)
                        .take_while(|line| !line.is_empty())
                        .for_each(drop);
                    std::thread::sleep(delay);
                    stream.write_all(&response).ok();
                });
            }
        });
        Self { url, open }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.open.store(false, SeqCst);
        TcpStream::connect(self.url.trim_start_matches("http://")).ok();
    }
}

fn tgz(parent: &Utf8Path, folder: &str) -> Vec<u8> {
    let output = Command::new("tar").args(["cz", folder]).current_dir(parent).output().unwrap();
    assert!(output.status.success());
    output.stdout
}

/// Makes the example need a repository that Bazel must download.
fn add_dependency(project: &Project, delay: Duration) -> Server {
    put(project.work.path().join("slow/BUILD"), "cc_library(name = 'slow', visibility = ['//visibility:public'])");
    let archive = tgz(project.work.path(), "slow");
    let sha256 = Sha256::of(&archive);
    let server = Server::start(archive, delay);
    let load = "load('@bazel_tools//tools/build_defs/repo:http.bzl', 'http_archive')";
    let rule = format!(
        "http_archive(name = 'slow', url = '{}/slow.tar.gz', strip_prefix = 'slow', sha256 = '{sha256}')",
        server.url
    );
    put(project.path("upstream/1.1.0/WORKSPACE"), format!("{load}\n{rule}\n"));
    project.edit("upstream/1.1.0/hello/BUILD", "    srcs", "    deps = ['@slow'],\n    srcs");
    server
}

#[test]
fn a_download_that_times_out_inside_bazel_is_retried_with_more_patience() {
    let project = Project::new();
    let _server = add_dependency(&project, Duration::from_secs(3));
    let impatient = [
        "--",
        "--http_timeout_scaling=0.01",
        "--http_connector_attempts=1",
        "--experimental_repository_downloader_retries=0",
    ];
    project.build(LINUX).args(impatient).run().ok().says("retrying with time-outs");
    assert_eq!(answer(&project.path(LINUX_ARCHIVE)), 42);
}

#[test]
fn after_fetch_a_pinned_archive_builds_offline() {
    let project = Project::new();
    let dependency = add_dependency(&project, Duration::ZERO);
    let archive = tgz(&project.path("upstream"), "1.1.0");
    let sha256 = Sha256::of(&archive);
    let upstream = Server::start(archive, Duration::ZERO);
    project.edit(
        "matrix.yaml",
        "path: upstream/1.1.0",
        &format!("url: '{}/v{{version}}.tar.gz', sha256: {sha256}", upstream.url),
    );
    project.build(LINUX).arg("--offline").run().exits(1).says("fetch");
    project.command("fetch", LINUX).run().ok();

    // A damaged download is fetched again.
    let downloads = walkdir::WalkDir::new(project.cache().join("downloads")).into_iter().map(Result::unwrap);
    let cached = downloads
        .map(walkdir::DirEntry::into_path)
        .find(|file| std::fs::read(file).is_ok_and(|bytes| Sha256::of(bytes) == sha256));
    fs_err::write(cached.unwrap(), "damaged").unwrap();
    files::remove(&project.cache().join("trees")).unwrap();
    project.command("fetch", LINUX).run().ok();

    drop((dependency, upstream));
    ["trees", "bazel"].iter().for_each(|area| files::remove(&project.cache().join(area)).unwrap());
    project.build(LINUX).arg("--offline").run().ok();
    assert_eq!(answer(&project.path(LINUX_ARCHIVE)), 42);
    assert!(fs_err::read_to_string(project.path("dist/1.1.0/manifest.json")).unwrap().contains(&sha256.to_string()));
}

#[test]
fn a_warm_remote_cache_leaves_nothing_to_compile() {
    let (first, second) = (Project::new(), Project::new());
    let nginx = crate::support::example::RemoteCache::start();
    let build = |project: &Project| outcome(project.command("build", LINUX).args(["--remote-cache", &nginx.url]));
    let (cold, warm) = (build(&first), build(&second));
    assert!(cold["actions"]["executed"].as_u64().unwrap() >= 3);
    assert_eq!(warm["actions"]["executed"], 0);
    assert_eq!(cold["assets"], warm["assets"]);
}
