//go:build unix

package test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kedge/vault"
	"kedge/vault/catalog"
)

// member is a checkout, and the vault of whoever works in it.
type member struct {
	box
	vault string
}

func (m member) use() box {
	m.Setenv("KEDGE_HOME", m.vault)
	return m.box
}

func (b box) team(clones, worktrees int) (members []member) {
	hub := filepath.Join(b.Home, "hub.git")
	b.Git("clone", "-q", "--bare", b.Dir, hub)
	for n := range clones + worktrees {
		m := member{box{b.In(filepath.Join(b.Home, fmt.Sprint("checkout", n)))}, filepath.Join(b.Home, fmt.Sprint("vault", n%clones))}
		if n < clones {
			b.Git("clone", "-q", hub, m.Dir)
		} else {
			members[n%clones].Git("worktree", "add", "-q", m.Dir)
		}
		members = append(members, m)
	}
	return members
}

// merge fails the test on a conflict.
func (m member) merge() {
	m.Commit()
	m.Git("pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
	m.Git("push", "-q", "origin", "HEAD:main")
}

func (m member) shared() (state []string) {
	b := m.use()
	for _, c := range b.list("--all") {
		if c.Scope == vault.Shared {
			state = append(state, fmt.Sprint(c.ID, c.Status, c.Contests, c.Claim))
		}
	}
	slices.Sort(state)
	return state
}

func TestThreeClonesAndTwoWorktreesConverge(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			members, random := newBox(t).team(3, 2), rand.New(rand.NewPCG(seed, 7))
			for step := range 70 {
				m := members[random.IntN(len(members))]
				b, proposal := m.use(), fields{"claim": fmt.Sprint("Rule ", step)}
				live := slices.DeleteFunc(b.list(), func(c *vault.Conclusion) bool { return c.Scope != vault.Shared })
				slices.SortFunc(live, func(a, b *vault.Conclusion) int { return strings.Compare(a.Claim, b.Claim) })
				switch action := random.IntN(10); {
				case action < 3:
					m.merge()
				case action == 3:
					b.kedge("concept", "link", "billing", "reads", fmt.Sprint("table", step))
					b.kedge("share", "billing")
				case action < 5 || len(live) == 0:
					b.kedge("share", b.add(proposal)[0])
				case action == 5:
					b.kedge([]string{"drop", "reaffirm"}[random.IntN(2)], live[0].ID)
				case action == 6 && live[0].Contested:
					b.kedge("settle", live[0].ID)
				default:
					proposal["links"] = []fields{{"rel": "supersedes", "to": live[0].ID}}
					b.kedge("share", b.add(proposal)[0])
				}
			}
			for _, m := range slices.Concat(members, members) {
				m.merge()
			}
			want := members[0].shared()
			for _, m := range members {
				if got := m.shared(); !slices.Equal(got, want) || len(got) < 10 || m.Git("status", "--porcelain") != "" {
					t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
				}
			}
		})
	}
}

func TestATeammateStartsWarm(t *testing.T) {
	members := newBox(t).team(2, 0)
	author := members[0].use()
	author.end(author.Session().User("Lock it").Agent(decision + " in " + author.Path("queue") + " and /Users/jo/notes, because " + reason + ".").User("Yes."))
	private := author.list()[0]
	author.kedge("share", private.ID)
	item := strings.TrimSpace(author.kedge("work", "add", "--share", "Load-test the lock"))
	repository := author.ReadAll(author.Path(".kedge"))
	author.Has(repository, "author: dev", "merge=union", "jobs in queue and ~/notes")
	author.Lacks(strings.ReplaceAll(repository, author.Path(".kedge"), ""), author.Home, private.Evidence[0].Anchor, private.Session)
	members[0].merge()
	members[1].merge()

	mate := members[1].use()
	mate.Has(mate.start(), decision)
	mate.Has(mate.prompt(mate.Session(), "Would a database lock be better than the mutex?"), decision)
	mate.kedge("check")
	if changed := mate.Git("status", "--porcelain"); changed != "" {
		t.Errorf("reading changed %s", changed)
	}
	mate.kedge("work", "done", item)

	for i, m := range members {
		b := m.use()
		b.kedge("share", b.add(fields{"claim": fmt.Sprint("Successor ", i), "links": []fields{{"rel": "supersedes", "to": private.ID}}})[0])
	}
	for _, m := range slices.Concat(members, members) {
		m.merge()
	}
	author = members[0].use()
	author.Write(".kedge/log/events.jsonl", author.Read(".kedge/log/events.jsonl")+`{"id":"torn","op":"dro`)
	author.Has(author.start(), "CONTESTED", "Successor 0", "Successor 1")
	author.Has(author.try("list").err, "events.jsonl: line", "torn line")
	author.Has(author.kedge("work"), "0 open, 1 done")
	author.Git("checkout", "-qf", "HEAD~3")
	author.Lacks(author.start(), "Successor 1")
}

func restsOn(id string) []fields {
	return []fields{{"check": fields{"kind": "conclusion", "value": id}}}
}

func TestWhatIsSharedFollowsTheBranch(t *testing.T) {
	b := newBox(t)
	b.Write("values.yaml", "replicas: 1\n")
	ground := b.add(fields{"claim": "Jobs take a mutex.", "premises": keyPremise("One runs.", "values.yaml", "replicas", "1")})[0]
	above := b.add(fields{"claim": "No lock table exists.", "premises": restsOn(ground)})[0]
	b.Has(b.try("share", above).err, "until you share it too")
	b.kedge("share", ground)
	b.Commit()

	b.Git("checkout", "-qb", "scale")
	b.Write("values.yaml", "replicas: 3\n")
	b.kedge("reaffirm", ground, "--premise", "Each worker has its own queue.")
	b.kedge("check")
	b.Commit()

	b.Git("checkout", "-qb", "drop", "main")
	b.kedge("drop", ground)
	b.Commit()
	b.Has(b.try("check", "--since", "main").out, "1 broken")

	b.Git("checkout", "-q", "main")
	if live := b.list(); len(live) != 2 || b.Get(ground).Status != vault.Kept || b.Get(above).Verdict != vault.Holds {
		t.Error(b.kedge("list", "--all"))
	}
}

func TestSharingNeverBreaksACheck(t *testing.T) {
	b := newBox(t)
	b.Write("Dockerfile", "WORKDIR /home/node/app\nCOPY "+b.Home+"/keys .\n")
	contains := func(value string) fields {
		return fields{"check": fields{"kind": "contains", "file": "Dockerfile", "value": value}}
	}
	id := b.add(fields{"claim": "The app is not root.", "why": "See " + b.Home + ": it is there.", "premises": []fields{contains("WORKDIR /home/node/app"), contains(b.Home + "/keys")}})[0]
	b.kedge("share", id)
	if c := b.Get(id); c.Scope != vault.Shared || c.Verdict != vault.Holds || strings.Contains(b.Read(c.Path), b.Home) {
		t.Errorf("it is %s:\n%s", c.Verdict, b.Read(c.Path))
	}
}

func TestAnActThatReachesTwoLogsIsInTheHistoryOnce(t *testing.T) {
	b := newBox(t)
	id := b.add(fields{"claim": decision, "why": reason})[0]
	b.kedge("share", id)
	b.kedge("drop", id)
	events, _ := catalog.Events(b.Project())
	times := map[vault.Op]int{}
	for _, event := range catalog.History(events, id) {
		times[event.Op]++
	}
	if times[vault.OpShared] != 1 || times[vault.OpDropped] != 1 {
		t.Errorf("got %v", times)
	}
}

func TestForgettingReachesTheOriginalOfWhatWasShared(t *testing.T) {
	members := newBox(t).team(2, 0)
	author := members[0].use()
	s := author.Session().User("Lock it").Agent(decision + ", because " + reason + ".").User("Yes.")
	author.end(s)
	private := author.list()[0]
	author.kedge("share", private.ID)
	author.Has(author.try("forget", s.ID).err, "its copy in the repository still has the quotes")
	author.Lacks(author.Read(private.Path), private.Evidence[0].Anchor)
	members[0].merge()
	members[1].merge()
	members[1].use().kedge("forget", private.ID)
	members[1].merge()
	members[0].merge()
	author.Lacks(members[0].use().kedge("list", "--all"), decision)
}
