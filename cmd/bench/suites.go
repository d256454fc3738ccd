package main

import "flag"

func allSuites(flags *flag.FlagSet) []suite {
	return []suite{
		startupSuite(flags),
		sanitizerSuite(flags),
		searchSuite(flags),
		rankingSuite(flags),
		coverageSuite(flags),
		writeSuite(flags),
		extractionSuite(flags),
		recallSuite(flags),
		hostsSuite(flags),
		batchSuite(flags),
	}
}
