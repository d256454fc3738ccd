name: Event sourcing
source: https://docs.example.com/events
domain: architecture
absorbed_at: 2025-01-01
description: State as a log of events, often paired with CQRS.
tags: [kafka]
