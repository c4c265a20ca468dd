//! User data and its two wire forms.

use crate::common::flipped;
use nros_safety::Error;
use nros_safety::user_data::{Tlv, UserData};

const SECURED: Tlv = Tlv::Secured { data_id: 0x0d };

#[test]
fn every_size_survives_every_form_that_allows_it() {
    for size in 0..=3 {
        let bytes = &[0x11, 0x22, 0x33][..size];
        let value = UserData::try_from(bytes).unwrap();
        assert_eq!(value.as_ref(), bytes);
        assert_eq!(value.to_wire()[..], [&[size as u8], bytes, &[0; 3][size..]].concat());
        assert_eq!(UserData::from_wire(&[size as u8, 0x11, 0x22, 0x33, 0x44]), Ok(value));
        for form in [SECURED, Tlv::NotSecured] {
            let back = value.to_tlv(form).and_then(|tlv| UserData::from_tlv(&tlv, form));
            assert_eq!(back, if size == 0 { Err(Error::MalformedUserData) } else { Ok(value) });
        }
    }
}

#[test]
fn the_sub_tlv_has_the_known_bytes() {
    let value = UserData::new(&[0x11, 0x22, 0x33]).unwrap();
    let list = std::array::from_fn(|index| 10 + index as u8);
    assert_eq!(value.to_tlv(Tlv::secured(&list, 35)), Ok([0x60, 5, 3, 0x11, 0x22, 0x33, 0x1a]));
    assert_eq!(value.to_tlv(Tlv::NotSecured), Ok([0x61, 5, 3, 0x11, 0x22, 0x33, 0]));
    assert_eq!(
        UserData::from_tlv(&[0x61, 5, 3, 0x11, 0x22, 0x33, 0xff], Tlv::NotSecured),
        Ok(value)
    );
}

#[test]
fn bad_user_data_is_refused() {
    assert_eq!(UserData::new(&[0; 4]), Err(Error::UserDataTooLarge));
    assert_eq!(UserData::from_wire(&[4, 0, 0, 0, 0]), Err(Error::UserDataTooLarge));
    assert_eq!(UserData::from_wire(&[0, 0, 0]), Err(Error::BufferTooSmall));
    assert_eq!(
        UserData::from_tlv(&[0x61, 5, 4, 0, 0, 0, 0], Tlv::NotSecured),
        Err(Error::UserDataTooLarge)
    );
    assert_eq!(UserData::default().to_tlv(SECURED), Err(Error::MalformedUserData));
    assert_eq!(
        UserData::from_tlv(&[0x61, 5, 0, 0, 0, 0, 0], Tlv::NotSecured),
        Err(Error::MalformedUserData)
    );
    let tlv = UserData::new(&[1]).unwrap().to_tlv(SECURED).unwrap();
    assert_eq!(UserData::from_tlv(&tlv[..6], SECURED), Err(Error::BufferTooSmall));
    assert_eq!(
        UserData::from_tlv(&tlv, Tlv::Secured { data_id: 0 }),
        Err(Error::UserDataCrcFailure)
    );
    for bit in 0..56 {
        let cause = if bit < 16 { Error::MalformedUserData } else { Error::UserDataCrcFailure };
        assert_eq!(UserData::from_tlv(&flipped(&tlv, bit), SECURED), Err(cause));
    }
}
