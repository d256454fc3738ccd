package main

import "flag"

// allSuites puts those that measure memory first. On Linux a child's peak counts
// its parent's too, and the later suites make this process large.
func allSuites(flags *flag.FlagSet) []suite {
	return []suite{
		startupSuite(flags),
		packagesSuite(flags),
		manualSuite(flags),
		searchSuite(flags),
		pagesSuite(flags),
		batchSuite(flags),
		writeSuite(flags),
		rankingSuite(flags),
		coverageSuite(flags),
		typesSuite(flags),
		extractionSuite(flags),
		questionsSuite(flags),
		recallSuite(flags),
		hostsSuite(flags),
		sanitizerSuite(flags),
	}
}
