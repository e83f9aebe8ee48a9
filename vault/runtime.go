package vault

// CheckRuntime is the kind of check that holds while a language, tool or image is
// pinned within a range of versions.
const CheckRuntime = "runtime"
