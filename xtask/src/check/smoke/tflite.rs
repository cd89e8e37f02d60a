//! TensorFlow Lite's C API, in a library loaded at run time. Only the worker process calls this.
//!
//! Every `unsafe` block here trusts the library to implement `c_api.h`. One that does not
//! can only crash the worker, which is what the worker is for.

use std::{
    ffi::{CStr, c_char, c_void},
    ptr::{null, null_mut},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use camino::Utf8Path;

use super::{
    delegate::{self, Observer},
    setup::{Delegation, Setup},
    tensor::{Element, Tensor},
};

pub type Handle = *mut c_void;

#[repr(C)]
struct Quantization {
    scale: f32,
    zero_point: i32,
}

pub struct Library(libloading::Library);

impl Library {
    /// Binds every symbol now, so that an undefined one fails here and not in a user's first call.
    #[cfg(unix)]
    pub fn load(path: &Utf8Path) -> Result<Self> {
        use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
        unsafe extern "C" {
            fn signal(number: i32, handler: usize) -> usize;
        }
        const SIGSEGV: i32 = 11;
        // SAFETY: 0 is the default action. Rust's own handler would swallow a signal that the library raises.
        unsafe { signal(SIGSEGV, 0) };
        // SAFETY: running the library's initialisers is the test.
        Ok(Self(unsafe { Library::open(Some(path.as_str()), RTLD_NOW | RTLD_LOCAL) }?.into()))
    }

    /// Windows always binds at load. Dependencies are sought beside the DLL.
    #[cfg(windows)]
    pub fn load(path: &Utf8Path) -> Result<Self> {
        use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
        // SAFETY: running the library's initialisers is the test.
        Ok(Self(unsafe { Library::load_with_flags(path.as_str(), LOAD_WITH_ALTERED_SEARCH_PATH) }?.into()))
    }

    /// `None` if this is not TensorFlow Lite.
    pub fn version(&self) -> Option<String> {
        // SAFETY: see the module's comment.
        unsafe { Some(text(self.function::<unsafe extern "C" fn() -> *const c_char>("TfLiteVersion").ok()?())) }
    }

    /// # Safety
    /// `F` must be the function's type.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller's promise.
        let symbol = unsafe { self.0.get::<F>(name) };
        Ok(*symbol.map_err(|_| anyhow!("it does not export `{name}`; a model needs TensorFlow Lite's C library"))?)
    }
}

macro_rules! api {
    ($($field:ident = $name:ident($($argument:ty),*) $(-> $result:ty)?;)+) => {
        struct Api {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)+
        }

        impl Api {
            fn of(library: &Library) -> Result<Self> {
                // SAFETY: each field has the type that `c_api.h` declares.
                unsafe { Ok(Self { $($field: library.function(stringify!($name))?,)+ }) }
            }
        }
    };
}

api! {
    create_model = TfLiteModelCreate(*const u8, usize) -> Handle;
    delete_model = TfLiteModelDelete(Handle);
    create = TfLiteInterpreterCreate(Handle, *const c_void) -> Handle;
    delete = TfLiteInterpreterDelete(Handle);
    allocate = TfLiteInterpreterAllocateTensors(Handle) -> i32;
    invoke = TfLiteInterpreterInvoke(Handle) -> i32;
    input_count = TfLiteInterpreterGetInputTensorCount(Handle) -> i32;
    input = TfLiteInterpreterGetInputTensor(Handle, i32) -> Handle;
    output_count = TfLiteInterpreterGetOutputTensorCount(Handle) -> i32;
    output = TfLiteInterpreterGetOutputTensor(Handle, i32) -> Handle;
    name = TfLiteTensorName(Handle) -> *const c_char;
    element = TfLiteTensorType(Handle) -> i32;
    rank = TfLiteTensorNumDims(Handle) -> i32;
    dim = TfLiteTensorDim(Handle, i32) -> i32;
    bytes = TfLiteTensorByteSize(Handle) -> usize;
    quantization = TfLiteTensorQuantizationParams(Handle) -> Quantization;
    copy_in = TfLiteTensorCopyFromBuffer(Handle, *const u8, usize) -> i32;
    copy_out = TfLiteTensorCopyToBuffer(Handle, *mut u8, usize) -> i32;
}

/// Borrows the library and the model's bytes, both of which it points into.
pub struct Interpreter<'a> {
    api: Api,
    model: Handle,
    handle: Handle,
    pub delegation: Option<Delegation>,
    _borrowed: (&'a Library, &'a [u8]),
}

impl<'a> Interpreter<'a> {
    pub fn new(library: &'a Library, model: &'a [u8], setup: &Setup) -> Result<Self> {
        let api = Api::of(library)?;
        let mut new =
            Self { api, model: null_mut(), handle: null_mut(), delegation: None, _borrowed: (library, model) };
        let (before, after) = (Observer::new(), Observer::new());
        let delegates = match &setup.delegate {
            Some(named) => vec![before.handle(), delegate::create(named, library, setup.threads)?, after.handle()],
            None => Vec::new(),
        };
        // SAFETY: see the module's comment.
        unsafe {
            new.model = (new.api.create_model)(model.as_ptr(), model.len());
            ensure!(!new.model.is_null(), "it cannot read the model, which may be damaged");
            new.handle = (new.api.create)(new.model, options(library, setup, &delegates)?);
            if let (true, Some(named), 1..) = (new.handle.is_null(), &setup.delegate, before.node_count()) {
                bail!("the delegate {named} fails on this model");
            }
            ensure!(!new.handle.is_null(), "it makes no interpreter; the model may need operators that it lacks");
            ensure!((new.api.allocate)(new.handle) == 0, "it cannot allocate the model's tensors");
        }
        if let Some(named) = &setup.delegate {
            let (nodes, delegated) = (before.node_count(), before.lost_by(after));
            ensure!(delegated > 0, "the delegate {named} takes none of the model's {nodes} nodes");
            new.delegation = Some(Delegation { name: named.to_string(), nodes, delegated });
        } else {
            new.delegation = new.default_delegation(library);
        }
        Ok(new)
    }

    /// What XNNPACK takes when nobody asks for it. A second interpreter tells, so that this one is as an app's would be.
    fn default_delegation(&self, library: &Library) -> Option<Delegation> {
        let (before, after) = (Observer::new(), Observer::new());
        // SAFETY: see the module's comment.
        unsafe {
            let apply: unsafe extern "C" fn(Handle, Handle) -> i32 =
                library.function("TfLiteInterpreterModifyGraphWithDelegate").ok()?;
            let probe = (self.api.create)(self.model, null());
            // A default delegate is applied when the tensors are allocated.
            if !probe.is_null() && apply(probe, before.handle()) == 0 && (self.api.allocate)(probe) == 0 {
                apply(probe, after.handle());
            }
            (self.api.delete)(probe);
        }
        let delegated = if after.node_count() == 0 { 0 } else { before.lost_by(after) };
        (delegated > 0).then(|| Delegation { name: "xnnpack".to_owned(), nodes: before.node_count(), delegated })
    }

    pub fn inputs(&self) -> Vec<Tensor> {
        self.input_handles().map(|tensor| self.describe(tensor)).collect()
    }

    /// Fills the inputs from `bytes`, which holds one after another.
    pub fn fill(&self, mut bytes: &[u8]) -> Result<()> {
        for handle in self.input_handles() {
            let tensor = self.describe(handle);
            let part = bytes.split_off(..tensor.bytes).context("its inputs are not of the size that was prepared")?;
            // SAFETY: see the module's comment.
            let status = unsafe { (self.api.copy_in)(handle, part.as_ptr(), part.len()) };
            ensure!(status == 0, "it cannot fill the input {tensor}");
        }
        Ok(())
    }

    pub fn invoke(&self) -> Result<()> {
        // SAFETY: see the module's comment.
        let status = unsafe { (self.api.invoke)(self.handle) };
        ensure!(status == 0, "TfLiteInterpreterInvoke returned {status}");
        Ok(())
    }

    pub fn outputs(&self) -> Result<Vec<(Tensor, Vec<u8>)>> {
        // SAFETY: see the module's comment.
        let handles = unsafe { (0..(self.api.output_count)(self.handle)).map(|i| (self.api.output)(self.handle, i)) };
        let read = |handle| {
            let tensor = self.describe(handle);
            let mut bytes = vec![0; tensor.bytes];
            // SAFETY: see the module's comment.
            let status = unsafe { (self.api.copy_out)(handle, bytes.as_mut_ptr(), bytes.len()) };
            ensure!(status == 0, "it cannot read the output {tensor}");
            Ok((tensor, bytes))
        };
        handles.map(read).collect()
    }

    fn input_handles(&self) -> impl Iterator<Item = Handle> {
        // SAFETY: see the module's comment.
        unsafe { (0..(self.api.input_count)(self.handle)).map(|i| (self.api.input)(self.handle, i)) }
    }

    fn describe(&self, tensor: Handle) -> Tensor {
        let api = &self.api;
        // SAFETY: see the module's comment.
        unsafe {
            let Quantization { scale, zero_point } = (api.quantization)(tensor);
            Tensor {
                name: text((api.name)(tensor)),
                element: Element::from_code((api.element)(tensor)),
                shape: (0..(api.rank)(tensor)).map(|i| (api.dim)(tensor, i).try_into().unwrap_or(0)).collect(),
                scale,
                zero_point,
                bytes: (api.bytes)(tensor),
            }
        }
    }
}

/// Null for the defaults. The options live as long as the process.
fn options(library: &Library, setup: &Setup, delegates: &[Handle]) -> Result<*const c_void> {
    if setup.threads.is_none() && delegates.is_empty() {
        return Ok(null());
    }
    // SAFETY: see the module's comment.
    unsafe {
        let options = library.function::<unsafe extern "C" fn() -> Handle>("TfLiteInterpreterOptionsCreate")?();
        if let Some(threads) = setup.threads {
            let set: unsafe extern "C" fn(Handle, i32) = library.function("TfLiteInterpreterOptionsSetNumThreads")?;
            set(options, threads.get().into());
        }
        for delegate in delegates {
            let add: unsafe extern "C" fn(Handle, Handle) = library.function("TfLiteInterpreterOptionsAddDelegate")?;
            add(options, *delegate);
        }
        Ok(options)
    }
}

impl Drop for Interpreter<'_> {
    fn drop(&mut self) {
        // SAFETY: both are C++'s `delete`, which takes null.
        unsafe {
            (self.api.delete)(self.handle);
            (self.api.delete_model)(self.model);
        }
    }
}

/// # Safety
/// `pointer` must be null or a C string.
unsafe fn text(pointer: *const c_char) -> String {
    // SAFETY: the caller's promise.
    if pointer.is_null() { String::new() } else { unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned() }
}
