//! The commands of `docs/tutorial.md`, as they are written, with a real Gitea for GitHub.

use std::process::Command;

use super::gitea::{Gitea, REPO};
use crate::support::{self, Run};

#[test]
fn the_tutorial_ends_with_a_published_p1() {
    let page = fs_err::read_to_string(support::root().join("docs/tutorial.md")).unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let (gitea, home) = (Gitea::start(), support::scratch());
    let (checkout, bin) = (home.path().join("slipway"), home.path().join("bin"));
    support::copy_tree(&support::root().join("examples/greet"), &checkout.join("examples/greet"));
    // It installs the binary under test.
    support::put_script(&bin.join("cargo"), &format!("ln -s '{}' {bin}/slipway", env!("CARGO_BIN_EXE_slipway")));

    let mut bash = Command::new("bash");
    bash.args(["-euxc", &blocks.collect::<String>()]).current_dir(checkout);
    for (name, _) in support::slipway().get_envs() {
        bash.env_remove(name);
    }
    bash.env("PATH", format!("{bin}:{}", std::env::var("PATH").unwrap()));
    bash.env("SLIPWAY_CACHE_DIR", home.path().join("cache"));
    bash.env("GITHUB_API_URL", &gitea.api).env("GITHUB_REPOSITORY", REPO).env("GITHUB_TOKEN", &gitea.token);
    let server = gitea.api.trim_end_matches("api/v1").replace("://", &format!("://maintainer:{}@", gitea.token));
    let settings =
        format!("[user]\nname = a\nemail = a@example.com\n[url \"{server}\"]\ninsteadOf = https://github.com/\n");
    support::put(home.path().join("gitconfig"), settings);
    bash.env("GIT_CONFIG_GLOBAL", home.path().join("gitconfig")).run().ok();

    let latest = gitea.release("latest");
    assert_eq!(latest["tag_name"], "1.1.0-p1");
    assert!(latest["body"].as_str().unwrap().contains("Hello has two Ls"));
}
