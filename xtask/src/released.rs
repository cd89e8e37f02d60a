//! The Rust paths of Slipway 0.1.0, which keep working wherever their items now live.
//!
//! Nothing inside the crate imports from here. `tests/it/released.rs` compiles against every path.

pub mod audit {
    pub use crate::check::audit::{
        Bindings, Change, Content, Diff, Finding, Library, LibraryDiff, Link, Links, Member, MinOs, Package, Part,
        Promises, Provider, Records, Rename, Report, Severity, check, check_packages, check_target, diff, printable,
        scan,
    };
}

pub mod binary {
    pub use crate::formats::binary::{
        Binary, BuildId, Format, HEAD, Kind, Machine, Names, Platform, Slice, Stack, read, read_bytes, read_file, sniff,
    };
}

pub mod bundle {
    pub use crate::package::bundle::{Project, Sources, Update, build, build_enabled, update_unity};
}

pub mod cache {
    pub use crate::store::cache::{Area, Cache, TAG_FILE, tools_folder};
}

pub mod ci {

    pub mod actions {
        pub use crate::flow::ci::actions::{add_summary, annotation, is_running, set_output};
    }

    pub mod jobs {
        pub use crate::flow::ci::jobs::{Job, JobMatrix, matrix};
    }

    pub mod watch {
        pub use crate::flow::ci::watch::{NewRelease, Report, Tried, watch};
    }
}

pub mod commands {
    pub use crate::cli::{Cli, Status, main};

    pub mod console {
        pub use crate::cli::console::{Console, Verbosity, table};
    }

    pub mod context {
        pub use crate::cli::context::{Context, Global};
    }

    pub mod host {
        pub use crate::cli::host::{Checks, Host};
    }

    pub mod selection {
        pub use crate::cli::selection::{Selection, folder};
    }
}

pub mod debug {
    pub use crate::package::debug::{Adapter, CommandLines, Debuggee, Setup, add_to_debug_archive};

    pub mod formatters {
        pub use crate::package::debug::formatters::{FOLDER, FOR_GDB, FOR_LLDB, entries};
    }

    pub mod launch_json {
        pub use crate::package::debug::launch_json::merged;
    }

    pub mod symbols {
        pub use crate::package::debug::symbols::{SplitContext as Site, entries, split};
    }
}

pub mod diagnose {
    pub use crate::bazel::diagnose::{Diagnosis, Report, of_file, of_reader};
}

pub mod digest {
    pub use crate::util::digest::{Hashing, Sha256};
}

pub mod dist {
    pub use crate::store::dist::{
        Asset, AuditRecord, BUNDLE_RECORD, BundleRecord, Dependency, FORMAT, InvocationRecord, LibraryRecord, MANIFEST,
        Manifest, PatchRecord, ReleaseFolder, SUMS, SourceId, SourceRecord, TARGET_RECORD, TargetRecord, WaiverRecord,
        read_json, sums,
    };
}

pub mod error {
    pub use crate::util::error::{Interrupted, Usage, describe, usage};
}

pub mod files {
    pub use crate::util::files::{
        Lock, RelPath, Scratch, UNFINISHED, absolute, link_stays_inside, move_into_place, plain, read_text, real,
        remove, write, write_with,
    };
}

pub mod interrupt {
    pub use crate::util::interrupt::{Deferral, EXIT_STATUS, check, install, requested};
}

pub mod markdown {
    pub use crate::util::markdown::{plain, table};
}

pub mod matrix {
    pub use crate::recipe::matrix::{
        AarBundle, AuditRule, BundleKind, Bundles, CherryPick, Compiler, CxxStd, Debugging, FORMAT, Guid, HeaderEdit,
        JavaPackage, Library, LibraryKind, Matrix, Name, Need, NpmAccess, NpmPublishing, OneOrMany, PackageRule,
        Packaging, Patch, PatchSpec, Pin, PluginRule, Postfix, Prebuilt, Publishing, Rename, Replace, Repo, Rule,
        ServerUrl, Share, SmokeTest, Spec, Subject, TagPrefix, Target, Tool, UnityBundle, UnityName, UpstreamSpec,
        VersionSpelling as UnityVersion, Waiver, When, Word, XcframeworkBundle,
    };
}

pub mod net {
    pub use crate::{
        store::downloads::Downloads,
        util::net::{block_on, builder, client, redact},
    };
}

pub mod pipeline {
    pub use crate::flow::pipeline::{
        Outcome, Places, State, Summary, build, check_buildable, check_cache_path, fetch, fetch_repository,
        install_tools, locate, plan_here,
    };
}

pub mod plan {
    pub use crate::recipe::plan::{
        Flag, Installed, Invocation, LibraryPlan, Origin, Plan, Refusal, Request, Source, SourceOverride, TargetPlan,
        ToolNeed, Variable, plan, plan_unlisted, survey,
    };

    pub mod debugging {
        pub use crate::recipe::plan::debugging::{profile_flags, ships_symbols};
    }
}

pub mod platform {
    pub use crate::formats::platform::{ANDROID_PAGE, Arch, Cpu, Os, Profile};
}

pub mod progress {
    pub use crate::util::progress::{Meter, Progress, Silent, Unit};
}

pub mod rename {
    pub use crate::{
        formats::binary::pe::rename::{Changes, Renamed, Renames, rename_files, rewrite},
        package::rename::{Existing, rename_folder},
    };
}

pub mod smoke {
    pub use crate::check::smoke::{
        DEFAULT_TIMEOUT, Feed, Images, Normalisation, Report, Test, files_of, run, run_planned, serve,
    };
}

pub mod text {
    pub use crate::util::{
        secrets::mask_secrets,
        text::{count, list, size, some_of, suggest},
    };
}

pub mod tools {
    pub use crate::host::{Fit, discover, fit, needs, setting, unmet};

    pub mod android {
        pub use crate::host::android::{Licenses, install, package};
    }

    pub mod bazel {
        pub use crate::host::bazel::{Launcher, SETTING, chosen, find, is_workspace, obstacle, obtain};
    }

    pub mod doctor {
        pub use crate::host::doctor::{Check, Site, State, examine};
    }

    pub mod llvm {
        pub use crate::host::llvm::{can_install, install};
    }
}

pub mod version {
    pub use crate::formats::version::{Dotted, MAX_COMPONENT, MAX_REVISION, Range, Release, Upstream};
}

// `bazel`, `package` and `publish` are still folders. Each re-exports its list of the items that have left it.

pub(crate) mod once_in_bazel {
    pub use crate::store::built::{Built, Linked};
}

pub(crate) mod once_in_package {
    pub use crate::formats::archive::{Container, Content, Entries, rel};

    pub mod android_manifest {
        pub use crate::formats::android_manifest::{ANDROID, FILE, Manifest, OPENCL, parse, remove_opencl};
    }

    pub mod own_name {
        pub use crate::formats::binary::edit::Renames;

        pub mod elf {
            pub use crate::formats::binary::elf::{rename, soname};
        }

        pub mod macho {
            pub use crate::formats::binary::macho::{is_dylib, rename};
        }

        pub mod pe {
            pub use crate::package::dll::{import_library, rename};
        }
    }

    pub mod universal {
        pub use crate::formats::binary::macho::universal::{Processor, is_universal, join, split};
    }
}

pub(crate) mod once_in_publish {

    pub mod markdown {
        pub use crate::util::markdown::{plain, table};
    }
}
