//! Raw HSA and comgr bindings, loaded at run time.
