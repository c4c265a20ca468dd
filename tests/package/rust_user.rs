//! A crate that depends on nros-safety without `std`.
#![no_std]

#[test]
fn a_frame_makes_the_round_trip() {
    use nros_safety::frame::{Config, Receiver, Sender};
    let mut frame = [0; 20];
    Sender::new(&Config::default()).protect(&mut frame, 0).unwrap();
    assert!(Receiver::new(&Config::default()).unwrap().validate(&frame, 0).is_valid());
}
