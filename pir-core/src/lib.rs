//! A motion sensor for the screen: it says that a region changed, never what is in it.
