"""Tells Slipway what a cc_library is made of, and builds those parts."""

load(":rules.bzl", "cc")

def _paths(files):
    return [file.path for file in files]

def _describe_impl(ctx):
    library = ctx.attr.library
    if cc.Info not in library:
        return _write(ctx, None, [])
    compiling = library[cc.Info].compilation_context
    archives, shared, link_flags, always_linked = [], [], [], False
    for linker_input in library[cc.Info].linking_context.linker_inputs.to_list():
        link_flags.extend(linker_input.user_link_flags)
        for part in linker_input.libraries:
            archive = part.pic_static_library or part.static_library
            if archive:
                archives.append(archive)
                always_linked = always_linked or part.alwayslink
            else:
                shared.append(part.dynamic_library or part.interface_library)
    if not archives:
        return _write(ctx, None, [])
    folders = [compiling.includes, compiling.quote_includes, compiling.system_includes]
    folders.append(getattr(compiling, "external_includes", depset()))
    headers = compiling.headers.to_list()
    description = struct(
        archives = _paths(archives),
        shared_libraries = [file.basename for file in shared],
        link_flags = link_flags,
        always_linked = always_linked,
        headers = _paths(headers),
        public_headers = _paths(compiling.direct_public_headers),
        include_folders = depset(transitive = folders).to_list(),
        defines = compiling.defines.to_list(),
    )
    return _write(ctx, description, archives + [header for header in headers if not header.is_source])

def _write(ctx, description, parts):
    file = ctx.actions.declare_file(ctx.label.name + ".json")
    ctx.actions.write(file, json.encode(description))
    return [DefaultInfo(files = depset([file] + parts))]

describe = rule(implementation = _describe_impl, attrs = {"library": attr.label(allow_files = True)})
