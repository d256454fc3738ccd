package rules

import _ "embed" // for the weights

// cmd/learn writes these files.
var (
	//go:embed weights/cues.bin
	cueWeights string
	//go:embed weights/features.bin
	featureWeights string
	// weightsChecksum lets Fingerprint notice new weights without reading them all.
	//
	//go:embed weights/checksum.txt
	weightsChecksum string
)

// Weights returns the two tables by which the rule "wording" scores a sentence.
// Each holds a signed byte for each hashed feature.
func Weights() (cues, features string) { return cueWeights, featureWeights }
