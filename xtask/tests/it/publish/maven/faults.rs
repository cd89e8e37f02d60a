//! A Maven repository that fails at a chosen upload.

use std::{
    collections::BTreeMap,
    io::Write,
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex, MutexGuard, Weak},
};

use super::fixture::Android;
use crate::{
    publish::fake::{
        Fake,
        http::{Request, Response},
    },
    support::Run,
};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fault {
    Status(u16),
    /// The file is stored, and the answer is 502.
    BadGatewayAfter,
    /// The file is stored, and the connection closes.
    CutAfter,
    /// The answer is 201, but nothing is stored.
    Lost,
    /// Half of the file is stored, and may be replaced.
    Damaged,
}

#[derive(Default)]
struct State {
    files: BTreeMap<String, Vec<u8>>,
    /// The path of each upload that was tried.
    uploads: Vec<String>,
    /// By the upload's place in that list.
    faults: BTreeMap<usize, Fault>,
    damaged: Option<String>,
    /// The status and the body for every download.
    page: Option<(u16, &'static str)>,
    /// The answer to a checksum that comes before its file, which asks whether the user may upload.
    early_checksum: Option<u16>,
    /// Another run's files, which arrive between this run's reading of a list of versions and its writing.
    racing: BTreeMap<String, Vec<u8>>,
}

struct Repository(Arc<Mutex<State>>, std::net::SocketAddr);

impl Repository {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let repository = Self(Arc::default(), listener.local_addr().unwrap());
        let state: Weak<Mutex<State>> = Arc::downgrade(&repository.0);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (Ok(request), Some(state)) = (Request::read(&stream), state.upgrade()) else { break };
                let answer = state.lock().unwrap().answer(request);
                stream.write_all(&answer.map(|answer| answer.to_bytes()).unwrap_or_default()).unwrap();
            }
        });
        repository
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    /// Empties it, and plans these faults.
    fn reset(&self, faults: impl IntoIterator<Item = (usize, Fault)>) {
        *self.state() = State { faults: faults.into_iter().collect(), ..State::default() };
    }
}

impl Drop for Repository {
    fn drop(&mut self) {
        // A connection with no request ends the listener.
        TcpStream::connect(self.1).ok();
    }
}

impl State {
    /// As most servers do, it refuses to replace a release's file.
    fn answer(&mut self, request: Request) -> Option<Response> {
        let path = request.url.path().to_owned();
        if request.method == "GET" {
            let held = self.files.get(&path).map_or((404, &[][..]), |bytes| (200, bytes));
            let (status, body) = self.page.map_or(held, |(status, page)| (status, page.as_bytes()));
            return Some(Response::new(status, body));
        }
        // Each run asks in this way whether it may upload.
        let is_held = self.files.get(&path) == Some(&request.body.bytes);
        if path.ends_with(".xml.sha1") && (is_held || !self.files.contains_key(path.trim_end_matches(".sha1"))) {
            return Some(Response::new(self.early_checksum.unwrap_or(404), ""));
        }
        if path.ends_with("/demo-gpu/maven-metadata.xml") {
            self.files.append(&mut self.racing);
        }
        let (fault, mut bytes) = (self.faults.get(&self.uploads.len()).copied(), request.body.bytes);
        self.uploads.push(path.clone());
        let may_replace = path.contains("maven-metadata") || self.damaged.as_ref() == Some(&path);
        match fault {
            Some(Fault::Status(status)) => return Some(Response::new(status, "").with("Retry-After", 0)),
            Some(Fault::Lost) => return Some(Response::new(201, "")),
            _ if self.files.contains_key(&path) && !may_replace => return Some(Response::new(409, "")),
            Some(Fault::Damaged) => {
                bytes.truncate(bytes.len() / 2);
                self.damaged = Some(path.clone());
            }
            _ => {}
        }
        self.files.insert(path, bytes);
        let status = if fault == Some(Fault::BadGatewayAfter) { 502 } else { 201 };
        (fault != Some(Fault::CutAfter)).then(|| Response::new(status, ""))
    }
}

fn start() -> (Repository, Android, Fake) {
    let repository = Repository::start();
    let android = Android::new(&format!("http://{}/releases/", repository.1));
    android.build("1.1.0", "");
    (repository, android, Fake::start())
}

#[test]
fn a_passing_fault_at_every_upload_is_tried_again_and_a_lasting_one_is_resumed() {
    let (repository, android, fake) = start();
    let publish = || android.project.publish(&fake, "1.1.0").run();
    publish().ok();
    let State { files: whole, uploads, .. } = std::mem::take(&mut *repository.state());
    assert_eq!(uploads.len(), 45, "an AAR, a POM and a list of versions for each of three, with four checksums each");
    let order = uploads
        .iter()
        .filter_map(|path| path.rsplit('/').next())
        .filter(|it| it.ends_with("aar") || it.ends_with("pom"));
    let expected = ["demo-api", "demo", "demo-gpu"].map(|id| ["aar", "pom"].map(|end| format!("{id}-1.1.100.{end}")));
    assert_eq!(Vec::from_iter(order), expected.concat());

    // After these a second upload is needed, and after those the file is there already.
    let not_stored = [Fault::Status(503), Fault::Status(429), Fault::Lost, Fault::Damaged].map(|fault| (fault, 2));
    for (fault, tries) in not_stored.into_iter().chain([(Fault::BadGatewayAfter, 1), (Fault::CutAfter, 1)]) {
        repository.reset((0..uploads.len()).map(|file| (file * tries, fault)));
        publish().ok().says("trying again");
        assert!(repository.state().files == whole, "{fault:?}");
        assert_eq!(repository.state().uploads.len(), uploads.len() * tries, "{fault:?}");
    }

    repository.reset([(1, Fault::Status(403))]);
    publish().exits(1).says("1.1.0 is published, but not on Maven yet");

    // Each run gets one file further.
    repository.reset((0..uploads.len()).map(|file| (file * 2, Fault::Status(403))));
    for _ in &uploads {
        publish().exits(1).says("MAVEN_PASSWORD");
    }
    publish().ok();
    assert!(repository.state().files == whole);
    publish().ok().says("has com.example:demo-gpu:1.1.100 already");
    assert_eq!(repository.state().uploads.len(), uploads.len() * 2);

    repository.reset((0..6).map(|attempt| (attempt, Fault::Status(500))));
    publish().exits(1).says("goes on from where it stopped");
}

#[test]
fn what_would_stop_the_upload_is_found_before_the_draft() {
    let (repository, android, fake) = start();
    let publish = || android.project.publish(&fake, "1.1.0");
    let planned = publish().args(["--dry-run", "--json"]).run().ok().json();
    assert_eq!(planned["maven"]["artifacts"][0]["files"][0], "com/example/demo-api/1.1.100/demo-api-1.1.100.aar");
    fake.take_log();

    publish().env("MAVEN_PASSWORD", "alone").run().exits(2).says("set both");
    publish().args(["--maven-repository", "http://me:word@127.0.0.1:1"]).run().exits(2).never_says("me:word");
    for (page, message) in [((401, ""), "set MAVEN_USERNAME"), ((200, "\n<!DOCTYPE html>"), "a web page")] {
        repository.state().page = Some(page);
        publish().run().exits(1).says(message);
    }
    repository.reset([]);
    repository.state().early_checksum = Some(405);
    publish().run().exits(1).says("405").never_says("is published");
    let metadata = "/releases/com/example/demo/maven-metadata.xml";
    for (path, text, message) in [
        ("/releases/com/example/demo-gpu/1.1.100/demo-gpu-1.1.100.pom", "<project/>".to_owned(), "with other content"),
        (metadata, "<metadata>".to_owned(), "correct it or delete it"),
        (metadata, "<a>".repeat(100_000), "correct it or delete it"),
    ] {
        repository.reset([]);
        repository.state().files.insert(path.to_owned(), text.into());
        publish().run().exits(1).says(message);
    }
    assert_eq!((fake.take_log(), repository.state().uploads.len()), (Vec::new(), 0));

    assert!(publish().args(["--no-maven", "--json"]).run().ok().json()["maven"].is_null());
    android.project.assert_is_whole(fake.state().repository.published("1.1.0").unwrap());
}

#[test]
fn a_version_that_this_runs_list_overwrote_is_listed_again() {
    let (repository, android, fake) = start();
    android.build("1.0.0", "");
    android.project.publish(&fake, "1.0.0").run().ok();
    let earlier = std::mem::take(&mut repository.state().files);
    repository.state().racing = earlier.into_iter().filter(|(path, _)| path.contains("/demo-gpu/")).collect();
    android.project.publish(&fake, "1.1.0").run().ok();
    let list = String::from_utf8(repository.state().files["/releases/com/example/demo-gpu/maven-metadata.xml"].clone());
    assert_eq!(list.unwrap().matches("<version>").count(), 2);
}
