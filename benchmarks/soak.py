"""Runs the catalogue at many seeds, and reports every verdict that was not the expected one.

python benchmarks/soak.py [SEEDS] [quick|thorough] [JOBS]
"""

import sys
from collections import defaultdict

from proxlemma.verify import verify_claims

seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 50
effort = sys.argv[2] if len(sys.argv) > 2 else "quick"
jobs = int(sys.argv[3]) if len(sys.argv) > 3 else None

tightness, surprises, findings, cases = defaultdict(list), 0, 0, 0
for seed in range(seeds):
    run = verify_claims(seed=seed, effort=effort, jobs=jobs)
    for name, error in run.missing.items():
        surprises += 1
        print(f"seed {seed}: {name} is missing: {error}", flush=True)
    for finding in run.findings:
        findings, cases = findings + 1, cases + finding.cases
        if not finding.expected or (finding.witness and not finding.witness.exact):
            surprises += 1
            print(f"seed {seed}: {finding.claim} {finding.verdict}: {finding.reason}", flush=True)
        elif finding.tightness is not None and not finding.witness:
            tightness[finding.claim].append(finding.tightness)

print("| claim | least tightness | greatest |\n|---|---|---|")
for name, values in tightness.items():
    print(f"| {name} | {min(values):.4f} | {max(values):.4f} |")
print(f"\n{seeds} seeds, {findings} findings, {cases:,} cases, {surprises} surprises")
sys.exit(bool(surprises))
