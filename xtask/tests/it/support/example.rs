//! The example project, and one real build of it that tests share.

use std::{process::Command, sync::OnceLock};

use camino::{Utf8Path, Utf8PathBuf};
use slipway::unstable::{Launcher, Matrix, Request, find_bazel, plan};

use super::{Run, copy_tree, root, slipway};

pub const RELEASE: &str = "1.1.0";
pub const TARGETS: [&str; 6] = ["linux-x86_64", "linux-arm64", "windows-x86_64", "macos", "ios", "android"];

pub fn folder() -> Utf8PathBuf {
    root().join("examples").join("hello")
}

/// A cache that outlives the test run. Any copy of the example reuses the libraries in it without starting Bazel.
pub fn cache() -> Utf8PathBuf {
    super::test_cache().join("example")
}

/// `slipway VERB` on the project in `project`, with the shared cache.
pub fn command(verb: &str, project: &Utf8Path) -> Command {
    let mut command = slipway();
    command.args([verb, "--matrix", project.join("matrix.yaml").as_str(), "--cache-dir", cache().as_str()]);
    command
}

/// Copies the example into `to`, to be edited.
pub fn copy(to: &Utf8Path) {
    copy_tree(&folder(), to);
}

/// The release folder of the example, with every target built. Do not change it.
pub fn built() -> &'static Utf8Path {
    static BUILT: OnceLock<Utf8PathBuf> = OnceLock::new();
    BUILT.get_or_init(|| {
        let out = Utf8Path::new(env!("CARGO_TARGET_TMPDIR")).join("example-dist");
        command("build", &folder()).args(["--out", out.as_str()]).run().ok();
        out.join(RELEASE)
    })
}

/// nginx on loopback, as a Bazel HTTP cache.
pub struct RemoteCache {
    pub url: String,
    nginx: std::process::Child,
    _folder: slipway::unstable::files::Scratch,
}

impl RemoteCache {
    pub fn start() -> Self {
        let folder = super::scratch();
        let address = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {kind};"))
            .concat();
        let server =
            format!("listen {address}; root store; dav_methods PUT; create_full_put_path on; client_max_body_size 0;");
        let config = format!(
            "daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {temporary} server {{ {server} }} }}"
        );
        super::put(folder.path().join("nginx.conf"), config);
        let arguments = ["-p", folder.path().as_str(), "-c", "nginx.conf", "-e", "errors"];
        let nginx = Command::new("nginx").args(arguments).spawn().expect("`.ci/install` installs nginx");
        let cache = Self { url: format!("http://{address}"), nginx, _folder: folder };
        let answers = |_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            std::net::TcpStream::connect(address).is_ok()
        };
        assert!((0..1000).any(answers), "nginx did not start");
        cache
    }
}

impl Drop for RemoteCache {
    fn drop(&mut self) {
        self.nginx.kill().ok();
        self.nginx.wait().ok();
    }
}

/// The Bazel that builds the example, which an earlier build has installed.
pub fn bazel() -> Launcher {
    let matrix = Matrix::load(&folder().join("matrix.yaml")).unwrap();
    find_bazel(&plan(&matrix, &Request::default()).unwrap()).unwrap().unwrap()
}
