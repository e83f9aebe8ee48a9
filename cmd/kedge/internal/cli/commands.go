package cli

import "github.com/spf13/cobra"

// The headings of `kedge --help`.
const (
	groupSetUp  = "Set up"
	groupRead   = "Read"
	groupWrite  = "Write"
	groupReview = "Review"
	groupRun    = "Run"
	noGroup     = ""
)

// commands lists every top-level command. The help shows the groups in this order.
var commands = []struct {
	group string
	build func(*env) *cobra.Command
}{
	{groupSetUp, newInstall},
	{groupSetUp, newUninstall},
	{groupSetUp, newImport},
	{groupSetUp, newConfig},
	{groupSetUp, newPause},
	{groupSetUp, newResume},

	{groupRead, newList},
	{groupRead, newShow},
	{groupRead, newSearch},
	{groupRead, newSessions},
	{groupRead, newProjects},
	{groupRead, newWhy},
	{groupRead, newPack},
	{groupRead, newCheck},
	{groupRead, newImpact},
	{groupRead, newExport},
	{groupRead, newUI},

	{groupWrite, newAdd},
	{groupWrite, newMark},
	{groupWrite, newConcept},
	{groupWrite, newWork},

	{groupReview, newReview},
	{groupReview, newKeep},
	{groupReview, newDrop},
	{groupReview, newShare},
	{groupReview, newEdit},
	{groupReview, newMove},
	{groupReview, newReaffirm},
	{groupReview, newSettle},
	{groupReview, newDismiss},
	{groupReview, newForget},

	{groupRun, newStatus},
	{groupRun, newDoctor},
	{groupRun, newWatch},
	{groupRun, newDistill},
	{groupRun, newVerify},
	{groupRun, newReindex},
	{groupRun, newMCP},

	{noGroup, newMan},
}
