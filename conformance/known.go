package conformance

// knownDifferences gives, by its statement, the reason why a recorded case cannot pass.
// Such a case counts as a failure once it does pass, so that its entry is removed.
var knownDifferences = map[string]string{}
