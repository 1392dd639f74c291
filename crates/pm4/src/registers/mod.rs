//! The registers of thread trace: those that all families share, and a module for each family.

pub mod common;
pub mod gfx10;
pub mod gfx11;
pub mod gfx12;
pub mod gfx9;

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use crate::Family;

    #[test]
    fn no_two_registers_or_fields_overlap() {
        for family in [Family::Gfx9, Family::Gfx10, Family::Gfx11, Family::Gfx12] {
            let mut addresses = HashSet::new();
            for register in family.registers() {
                assert!(register.addresses().all(|address| addresses.insert(address)), "{}", register.name);
                let mut taken = 0;
                for field in register.fields {
                    assert_eq!(taken & field.mask(), 0, "{family:?} {}.{}", register.name, field.name);
                    taken |= field.mask();
                }
            }
        }
    }
}
