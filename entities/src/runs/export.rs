//! Reading all of an app's runs, each with its request.
