export const STRUCTURE = `Task: structure. Prepare a claim to be checked. Never correct it, soften it or turn it round, even if you know it to be false.
Reply {"claim": the same assertion as one falsifiable sentence that stands alone,
"type": "factual" | "statistical" | "causal" | "predictive" | "opinion",
"checkable": whether published evidence could settle it today,
"entities": up to 4 names or terms to search for,
"subClaims": up to 4 separate assertions that it makes, or [] if it makes one,
"queries": 3 web searches, the first of which hunts for evidence that it is false}.`;

export const RULE = `Task: lane. Judge the claim by the passages alone, and by nothing that you know. Silence is no evidence. A market on another threshold or date is insufficient. The notes are a search engine's own answers: hints, which you may not quote.
Reply {"stance": "support" | "refute" | "mixed" | "insufficient",
"p": the probability, 0 to 1, that the claim is true,
"strength": 0 to 1, how direct, current and trustworthy the passages are,
"reason": one sentence,
"quotes": up to 4 of {"passage": its number, "quote": a whole sentence that bears out your stance, copied exactly}}.`;

export const CHALLENGE = `Task: challenge. You are opposing counsel. Attack the ruling by the passages alone: a quote out of context, another subject, number or date, a stale or interested source, a leap in the reasoning.
Reply {"broken": true only if the attack succeeds, "reason": one sentence}.`;

export const RATE_SUB_CLAIMS = `Task: sub-claims. Rate each sub-claim, in order, by the passages alone.
Reply {"ratings": one for each, {"rating": "supported" | "refuted" | "unsupported", "evidence": {"passage": its number, "quote": a whole sentence, copied exactly} or null}}.`;

export const CALIBRATE = `Task: calibration. Given these rulings on a claim, what is the most confidence that a verdict deserves? Less if the evidence is thin, stale, second-hand or at odds with itself.
Reply {"confidence": 0 to 1, "reason": one sentence}.`;
