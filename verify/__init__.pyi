from .case import Case as Case
from .claim import Claim as Claim
from .claims import CATALOGUE as CATALOGUE
from .finding import Finding as Finding
from .replay import replay_witnesses as replay_witnesses
from .run import assert_claim as assert_claim
from .run import verify_claims as verify_claims
from .verdict import check_claim as check_claim
