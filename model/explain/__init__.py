"""How a model got to its answer. docs/page.md describes what each module gives."""
