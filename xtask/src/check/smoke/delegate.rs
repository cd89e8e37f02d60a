//! Makes a delegate, and sees how much of the graph it takes. Only the worker process calls this.
//!
//! Every `unsafe` block here trusts the libraries to implement their headers, as in `tflite.rs`.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    ffi::{c_char, c_int, c_void},
    mem::{ManuallyDrop, MaybeUninit},
    num::NonZeroU16,
    ptr::{null, null_mut},
};

use anyhow::{Context, Result, bail, ensure};

use super::{
    setup::Delegate,
    tflite::{Handle, Library},
};

/// Each takes a pointer to its options, or null for the defaults.
const CREATORS: [&str; 4] =
    ["TfLiteGpuDelegateV2Create", "TFLGpuDelegateCreate", "TfLiteCoreMlDelegateCreate", "TfLiteXNNPackDelegateCreate"];
/// That of a library which is written to be any app's external delegate.
const PLUGIN_CREATOR: &str = "tflite_plugin_create_delegate";

type Create = unsafe extern "C" fn(*const c_void) -> Handle;
type CreatePlugin = unsafe extern "C" fn(*const *const c_char, *const *const c_char, usize, *const c_void) -> Handle;

/// The delegate lives as long as the process.
pub fn create(delegate: &Delegate, library: &Library, threads: Option<NonZeroU16>) -> Result<Handle> {
    let handle = match delegate {
        Delegate::Xnnpack => xnnpack(library, threads).context("it was built without XNNPACK, or hides it")?,
        Delegate::Library(path) => {
            let own = ManuallyDrop::new(Library::load(path).with_context(|| format!("`{path}` does not load"))?);
            // SAFETY: see the module's comment.
            unsafe {
                if let Ok(create) = own.function::<CreatePlugin>(PLUGIN_CREATOR) {
                    create(null(), null(), 0, null())
                } else if let Some(create) = CREATORS.iter().find_map(|name| own.function::<Create>(name).ok()) {
                    create(null())
                } else {
                    bail!(
                        "`{path}` exports none of {PLUGIN_CREATOR}, {}; name a delegate's library",
                        CREATORS.join(", ")
                    )
                }
            }
        }
    };
    ensure!(!handle.is_null(), "the delegate {delegate} cannot be made on this host");
    Ok(handle)
}

/// XNNPACK's options differ in every version, but always begin with the number of threads.
#[repr(C, align(8))]
struct XnnpackOptions<const REST: usize> {
    threads: i32,
    _rest: MaybeUninit<[u8; REST]>,
}

fn xnnpack(library: &Library, threads: Option<NonZeroU16>) -> Result<Handle> {
    let version = library.version().unwrap_or_default();
    let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
    // SAFETY: see the module's comment.
    unsafe {
        let create = library.function::<Create>("TfLiteXNNPackDelegateCreate")?;
        match threads {
            None => Ok(create(null())),
            // Up to 2.11 they fit in 16 bytes, and so are returned in registers.
            Some(threads) if numbers.as_slice() < [2, 12].as_slice() => with_threads::<12>(library, create, threads),
            Some(threads) => with_threads::<1020>(library, create, threads),
        }
    }
}

/// # Safety
/// The options must fit, and be returned as a struct of this size is.
unsafe fn with_threads<const REST: usize>(library: &Library, create: Create, threads: NonZeroU16) -> Result<Handle> {
    // SAFETY: the caller's promise.
    unsafe {
        let default: unsafe extern "C" fn() -> XnnpackOptions<REST> =
            library.function("TfLiteXNNPackDelegateOptionsDefault")?;
        let mut options = default();
        options.threads = threads.get().into();
        Ok(create((&raw const options).cast()))
    }
}

/// A delegate that takes nothing, and notes which nodes are there when its turn comes.
///
/// The C API cannot list a graph's nodes. With one of these on each side of a real delegate, the difference is its share.
#[repr(C)]
pub struct Observer {
    // The fields of `TfLiteDelegate`.
    data: *mut c_void,
    prepare: unsafe extern "C" fn(*mut GraphContext, *mut Observer) -> c_int,
    buffer_functions: [*const c_void; 3],
    flags: i64,
    opaque_builder: *const c_void,
    /// Each node by its subgraph and its index there.
    nodes: RefCell<BTreeSet<(usize, c_int)>>,
}

/// The start of `TfLiteContext`.
#[repr(C)]
struct GraphContext {
    _tensor_count: usize,
    execution_plan: unsafe extern "C" fn(*mut GraphContext, *mut *mut c_int) -> c_int,
}

impl Observer {
    const ALLOWS_DYNAMIC_TENSORS: i64 = 1;

    /// The interpreter keeps a pointer to it, so it lives as long as the process.
    pub fn new() -> &'static Self {
        Box::leak(Box::new(Self {
            data: null_mut(),
            prepare: Self::note_nodes,
            buffer_functions: [null(); 3],
            flags: Self::ALLOWS_DYNAMIC_TENSORS,
            opaque_builder: null(),
            nodes: RefCell::default(),
        }))
    }

    pub fn handle(&self) -> Handle {
        (&raw const *self).cast_mut().cast()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.borrow().len()
    }

    /// How many of its nodes were gone by the turn of `later`.
    pub fn lost_by(&self, later: &Self) -> usize {
        self.nodes.borrow().difference(&later.nodes.borrow()).count()
    }

    unsafe extern "C" fn note_nodes(context: *mut GraphContext, observer: *mut Self) -> c_int {
        // SAFETY: see the module's comment. A `TfLiteIntArray` is its length, and then its items.
        unsafe {
            let mut plan = null_mut();
            let status = ((*context).execution_plan)(context, &raw mut plan);
            if status == 0 {
                let indices = std::slice::from_raw_parts(plan.add(1), usize::try_from(*plan).unwrap_or(0));
                (*observer).nodes.borrow_mut().extend(indices.iter().map(|index| (context.addr(), *index)));
            }
            status
        }
    }
}
