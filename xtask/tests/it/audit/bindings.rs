//! `verify --bindings`.

use super::{forge::*, verify};
use crate::support::{Run, corpus, slipway};

const BINDINGS: &str = r#"using System.Runtime.InteropServices;
class Native {
#if UNITY_IOS && !UNITY_EDITOR
    internal const string Library = "__Internal";
#elif (UNITY_ANDROID)
    internal const string Library = "libx_jni";
#else
    internal const string Library = "libx";
#endif
    const string Prefix = "ans";
    string site = "https://example.org"; // [DllImport(Library)] static extern void Commented();
    /* [DllImport(Library)]
       static extern void AlsoCommented(); */
    [DllImport(Library, CallingConvention = CallingConvention.Cdecl)]
    [return: MarshalAs(UnmanagedType.I4)]
    private static extern unsafe int answer();
    [SuppressUnmanagedCodeSecurity, DllImport(Native.Library, EntryPoint = Prefix + "wer")]
    static extern int Joined(int[] values);
    [LibraryImport(Library, EntryPoint = nameof(answer))] static partial int Generated();
    [DllImport("kernel32.dll")] static extern int GetTickCount();
#if UNITY_IOS
    [DllImport(Library)] static extern void only_on_ios();
#endif
}"#;

#[test]
fn a_misspelt_import_is_caught_against_the_real_framework() {
    let forge = Forge::new();
    let framework = corpus::unpacked("react-native").join("package/ios/TensorFlowLiteC.framework");
    let importing = |name: &str| {
        let file = forge
            .put("cs/XNNPack.cs", format!("\n[DllImport(\"__Internal\")]\nstatic extern void {name}(IntPtr cache);"));
        verify(&framework, &["--bindings", file.parent().unwrap().as_str()])
    };
    importing("TfLiteXNNPackWeightsCacheDelete").fails(&["bindings"]).has(&[
        "XNNPack.cs:2",
        "Undefined symbol: _TfLiteXNNPackWeightsCacheDelete",
        "nearest export is TfLiteXNNPackDelegateWeightsCacheDelete",
    ]);
    importing("TfLiteXNNPackDelegateWeightsCacheDelete").passes();
}

#[test]
fn each_system_is_held_to_the_imports_that_are_compiled_for_it() {
    let forge = Forge::new();
    forge.elf("unity/Plugins/Linux/x86_64/libx.so", LINUX, ANSWER, &[]);
    forge.dll("unity/Plugins/Windows/x86_64/libx.dll", WINDOWS, ANSWER, &[]);
    forge.android("unity/Plugins/Android/arm64-v8a/libx_jni.so", "aarch64", 21, ANSWER, &[]);
    forge.framework("unity/Plugins/iOS/x", IOS, ANSWER);
    let saved_as = |bytes: &[u8]| {
        forge.put("unity/Runtime/Native.cs", bytes);
        verify(forge.at("unity"), &["--bindings", forge.at("unity/Runtime").as_str()])
    };
    let windows = format!("\u{feff}{}", BINDINGS.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [BINDINGS.as_bytes(), windows.as_bytes(), &utf16] {
        let verdict = saved_as(bytes);
        verdict.has(&["error bindings Plugins/iOS/x.framework/x", "only_on_ios", "Native.cs:22"]);
        assert_eq!(verdict.0.len(), 1, "{:#?}", verdict.0);
    }

    forge.framework("unity/Plugins/iOS/x", IOS, &format!("{ANSWER} void only_on_ios(void) {{}}"));
    saved_as(BINDINGS.as_bytes()).is_clean();

    forge.put("unity/Runtime/Gpu.cs", r#"[DllImport("libgpu")] static extern void gpu_create();"#);
    saved_as(BINDINGS.as_bytes()).passes().has(&["warning bindings", "no library called libgpu"]);

    forge.elf("unity/Plugins/Linux/x86_64/libx.so", LINUX, "", &[]);
    assert_eq!(saved_as(BINDINGS.as_bytes()).count(&["error", "Linux/x86_64/libx.so", "export answer"]), 3);
}

#[test]
fn bindings_that_cannot_be_checked_are_refused() {
    let forge = Forge::new();
    let library = forge.elf("libx.so", LINUX, ANSWER, &[]);
    let with = |text: &str| {
        let file = forge.put("A.cs", text);
        slipway().args(["verify", library.as_str(), "--bindings", file.as_str()]).run()
    };
    with("class Empty {}").exits(2).says("no C# file with a DllImport");
    with(&format!("#if {}", "(".repeat(100_000))).exits(1).says("A.cs").says("line 1").says("limit of 64");
}
