/// glibc's allocator seldom reuses an inflater's aligned block, so each member of an archive would cost 47 kB.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    slipway::unstable::main()
}
