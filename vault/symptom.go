package vault

import "kedge/internal/symptom"

// Symptom is an error message without what changes from one time to the next:
// paths, numbers, hashes, letter case and punctuation. An HTTP status stays.
// It is the wording alone: failures that share it may differ in a port or a name.
func Symptom(message string) string { return symptom.Wording(message) }
