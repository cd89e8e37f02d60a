//! The toolchain that `--remote-executor` sends to other machines.

use super::{Project, RELEASE};
use crate::support::Run;

#[test]
fn it_names_no_folder_of_this_host_and_gives_the_same_bytes() {
    let [local, remote] = [(); 2].map(|()| Project::tally_in_workspace("7.4.1"));
    for project in [&local, &remote] {
        project.edit("upstream/src/main.cc", "#include", "#include <Windows.h>\n#include");
    }
    local.build("windows-x86_64").run().ok();
    // The last flag has Bazel run the actions here after all, each in a sandbox that has only its inputs.
    let build = || {
        remote.build("windows-x86_64").args(["--remote-executor=grpc://127.0.0.1:1", "--", "--remote_executor="]).run()
    };
    build().ok();
    let archives = |project: &Project| crate::build::archives(&project.path("dist").join(RELEASE));
    assert_eq!(archives(&local), archives(&remote));
    let tree = remote.cache().join("trees").read_dir_utf8().unwrap().flatten().find(|it| it.path().is_dir()).unwrap();
    let toolchain = fs_err::read_to_string(tree.path().join("src/_slipway/windows-x86_64/BUILD")).unwrap();
    assert!(!regex::Regex::new(r#"("|=|isystem)/[a-z]+/"#).unwrap().is_match(&toolchain), "{toolchain}");

    remote.add_rule("flags: ['--copt=-I{project}/digits']");
    build().exits(1).says("which no worker of --remote-executor has");
}
