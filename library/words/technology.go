package words

// usualName maps the short forms that people type in a topic to one spelling.
func usualName(word string) string {
	switch word {
	case "golang":
		return "go"
	case "postgres", "pg":
		return "postgresql"
	case "k8s":
		return "kubernetes"
	case "js", "ecmascript":
		return "javascript"
	case "ts":
		return "typescript"
	case "py":
		return "python"
	case "nodejs":
		return "node"
	case "reactjs":
		return "react"
	case "vuejs":
		return "vue"
	case "nextjs":
		return "next"
	case "cpp":
		return "c++"
	case "csharp":
		return "c#"
	case "mongo":
		return "mongodb"
	case "config", "configs":
		return "configuration"
	case "regexp", "regexps":
		return "regex"
	}
	return word
}

// isTechnology reports whether a word names something broad enough to hold many
// topics. A name that is missing here is taken as a specific word, which makes
// coverage stricter and never looser.
func isTechnology(word string) bool {
	switch word {
	case "go", "python", "rust", "java", "kotlin", "swift", "ruby", "php", "perl", "scala", "elixir", "erlang", "haskell", "lua", "dart", "zig",
		"c", "c++", "c#", "f#", "dotnet", "javascript", "typescript", "bash", "zsh", "powershell", "sql", "html", "css", "graphql", "wasm",
		"node", "deno", "bun", "react", "vue", "angular", "svelte", "next", "express", "tailwind", "vite", "webpack", "eslint", "jest", "playwright",
		"django", "flask", "fastapi", "asyncio", "pytest", "pandas", "numpy", "pytorch", "tensorflow", "sqlalchemy", "pydantic", "celery",
		"rails", "spring", "laravel", "flutter", "tokio", "serde", "cargo", "npm", "pip", "maven", "gradle", "cmake",
		"postgresql", "mysql", "mariadb", "sqlite", "mongodb", "redis", "elasticsearch", "kafka", "rabbitmq", "cassandra", "clickhouse",
		"git", "github", "gitlab", "docker", "kubernetes", "helm", "terraform", "ansible", "nginx", "apache", "systemd", "prometheus", "grafana",
		"linux", "macos", "windows", "android", "ios", "aws", "azure", "gcp", "amazon", "s3", "mkdocs", "sphinx",
		"http", "grpc", "oauth", "jwt", "tls", "ssh", "dns", "tcp", "openapi", "protobuf":
		return true
	}
	return false
}
