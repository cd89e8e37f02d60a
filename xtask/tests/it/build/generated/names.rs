//! What a library is called, and which of its macros reach its consumers.

use super::{Project, slice_of};
use crate::support::{Run, put};

#[test]
fn a_stem_and_a_soversion_name_the_file_and_a_private_define_stays_private() {
    let build = "cc_library(name = 'a', srcs = ['a.c'], hdrs = ['a.h'], defines = ['HAVE_CONFIG_H', 'HAVE_A'])";
    let project = Project::with_library(build, "{ label: '//:a', name: snappy, soversion: 1 }");
    put(project.path("upstream/a.c"), "int a(void) { return 0; }");
    put(project.path("upstream/a.h"), "#ifdef HAVE_A\nextern \"C\" int a(void);\n#endif\n");
    put(
        project.path("consumer.cc"),
        "#ifdef HAVE_CONFIG_H\n#include <config.h>\n#endif\n#include <a.h>\nint main() { return a(); }",
    );
    project.build("linux-x86_64").run().ok().never_says("warning");
    let lib = project.unpacked("linux-x86_64").join("lib");
    assert_eq!(slice_of(&lib.join("libsnappy.so.1")).soname.as_deref(), Some("libsnappy.so.1"));
    assert_eq!(lib.join("libsnappy.so").read_link_utf8().unwrap(), "libsnappy.so.1");

    project.edit("matrix.yaml", "soversion: 1", "soversion: 2");
    project.build("linux-x86_64").run().ok().says("`soversion` changed");
    assert!(project.unpacked("linux-x86_64").join("lib/libsnappy.so.2").is_file());
}
