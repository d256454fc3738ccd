# Technologies and standards, and where their makers document them.
# Every host named here is trusted, so none may be one where anybody can publish.
#
#   name, aliases  what people call it
#   words          those of its names that are also ordinary words or single letters
#   cues           with these, one of `words` counts only beside a cue, or capitalised within a sentence
#   signs          terms that belong to it alone, without being its name
#   site           a documentation site in which to find pages
#   versioned      the same for one version: {major}, {minor}, {version}
#   package        its ecosystem and name in a registry
#   documents      exact documents, each with the terms it is `for`; one without is the default

# Languages
- {name: Go, aliases: [golang, go语言], words: [go], signs: [goroutine, goroutines, gofmt, cgo, go.mod], site: "https://go.dev/doc/", documents: [
    {title: Go Modules Reference, url: "https://go.dev/ref/mod", for: [module, go.mod, go.sum, workspace, vendoring]},
    {title: The Go Memory Model, url: "https://go.dev/ref/mem", for: [memory model, happens before]},
    {title: The Go Programming Language Specification, url: "https://go.dev/ref/spec", for: [generics, type parameter, type switch, select statement, defer, channel, method set]},
    {title: A Guide to the Go Garbage Collector, url: "https://go.dev/doc/gc-guide", for: [gc, garbage, gogc, gomemlimit]}]}
- {name: Python, aliases: [cpython], signs: [asyncio, argparse, functools, itertools, pathlib, dataclass, dataclasses], site: "https://docs.python.org/3/"}
- {name: Rust, aliases: [rustlang, rustc], words: [rust], signs: [borrow checker], site: "https://doc.rust-lang.org/book/"}
- {name: JavaScript, aliases: [js, ecmascript], site: "https://developer.mozilla.org/en-US/docs/Web/JavaScript"}
- {name: TypeScript, signs: [tsconfig], site: "https://www.typescriptlang.org/docs/"}
- {name: Java, aliases: [jdk, openjdk, jvm], site: "https://dev.java/learn/"}
- {name: Kotlin, site: "https://kotlinlang.org/docs/"}
- {name: Scala, site: "https://docs.scala-lang.org/"}
- {name: Swift, words: [swift], site: "https://www.swift.org/documentation/"}
- {name: C, aliases: [c语言], words: [c], site: "https://en.cppreference.com/w/c"}
- {name: C++, aliases: [cpp], site: "https://en.cppreference.com/w/cpp"}
- {name: "C#", aliases: [csharp], signs: [linq], site: "https://learn.microsoft.com/en-us/dotnet/csharp/"}
- {name: Ruby, site: "https://docs.ruby-lang.org/en/master/"}
- {name: PHP, site: "https://www.php.net/manual/en/"}
- {name: Perl, site: "https://perldoc.perl.org/"}
- {name: Lua, documents: [{title: Lua 5.4 Reference Manual, url: "https://www.lua.org/manual/5.4/manual.html"}]}
- {name: R, aliases: [r语言, rlang], words: [r], cues: [cran, data frame, vector, statistics, regression], site: "https://cran.r-project.org/doc/manuals/r-release/"}
- {name: Julia, aliases: [julialang], words: [julia], site: "https://docs.julialang.org/en/v1/"}
- {name: Dart, words: [dart], site: "https://dart.dev/"}
- {name: Elixir, site: "https://elixir.hexdocs.pm/"}
- {name: Erlang, site: "https://www.erlang.org/doc/"}
- {name: Haskell, aliases: [ghc], site: "https://www.haskell.org/documentation/"}
- {name: OCaml, site: "https://ocaml.org/docs"}
- {name: Clojure, site: "https://clojure.org/"}
- {name: Zig, documents: [{title: Zig Language Reference, url: "https://ziglang.org/documentation/master/"}]}
- {name: Bash, aliases: [shell脚本], site: "https://www.gnu.org/software/bash/manual/html_node/"}
- {name: PowerShell, aliases: [pwsh], site: "https://learn.microsoft.com/en-us/powershell/scripting/"}
- {name: Solidity, site: "https://docs.soliditylang.org/en/latest/"}

# Runtimes and platforms
- {name: Node.js, aliases: [nodejs], words: [node], cues: [npm, stream, fs, event loop, esm, require, worker threads, child process, buffer, javascript], site: "https://nodejs.org/docs/latest/api/"}
- {name: Deno, site: "https://docs.deno.com/runtime/"}
- {name: Bun, words: [bun], site: "https://bun.sh/docs"}
- {name: .NET, aliases: [dotnet], site: "https://learn.microsoft.com/en-us/dotnet/core/"}
- {name: ASP.NET Core, aliases: [asp.net, aspnet], site: "https://learn.microsoft.com/en-us/aspnet/core/"}
- {name: Android, aliases: [安卓], signs: [jetpack compose], site: "https://developer.android.com/develop"}
- {name: HarmonyOS, aliases: [鸿蒙], signs: [arkts], site: "https://developer.huawei.com/consumer/cn/doc/"}
- {name: WeChat Mini Program, aliases: [微信小程序, 小程序], site: "https://developers.weixin.qq.com/miniprogram/dev/framework/"}
- {name: Flutter, site: "https://docs.flutter.dev/"}
- {name: React Native, package: npm/react-native, site: "https://reactnative.dev/docs/"}
- {name: Electron, words: [electron], package: npm/electron, site: "https://www.electronjs.org/docs/latest/"}
- {name: Tauri, package: crates/tauri, site: "https://v2.tauri.app/"}
- {name: Qt, site: "https://doc.qt.io/qt-6/"}
- {name: Godot, signs: [gdscript], site: "https://docs.godotengine.org/en/stable/"}
- {name: Unity, aliases: [unity3d], words: [unity], site: "https://docs.unity3d.com/Manual/"}
- {name: Linux kernel, aliases: [linux内核], signs: [cgroup, cgroups], site: "https://docs.kernel.org/"}
- {name: systemd, signs: [systemctl, journalctl], site: "https://www.freedesktop.org/software/systemd/man/latest/"}
- {name: Zephyr, site: "https://docs.zephyrproject.org/latest/"}
- {name: ESP-IDF, signs: [esp32], site: "https://docs.espressif.com/projects/esp-idf/en/stable/esp32/"}
- {name: CUDA, site: "https://docs.nvidia.com/cuda/"}

# Web frameworks and libraries
- {name: React, aliases: [react.js, reactjs], words: [react], signs: [useeffect, usestate, usememo], package: npm/react, site: "https://react.dev/"}
- {name: Vue, aliases: [vue.js, vuejs], package: npm/vue, site: "https://vuejs.org/"}
- {name: Angular, words: [angular], package: npm/@angular/core, site: "https://angular.dev/"}
- {name: Svelte, aliases: [sveltekit], package: npm/svelte, site: "https://svelte.dev/docs"}
- {name: Next.js, aliases: [nextjs], package: npm/next, site: "https://nextjs.org/docs"}
- {name: Nuxt, aliases: [nuxt.js], package: npm/nuxt, site: "https://nuxt.com/docs"}
- {name: Astro, words: [astro], package: npm/astro, site: "https://docs.astro.build/en/"}
- {name: Express, aliases: [express.js, expressjs], words: [express], package: npm/express, site: "https://expressjs.com/"}
- {name: Fastify, package: npm/fastify, site: "https://fastify.dev/docs/latest/"}
- {name: NestJS, aliases: [nest.js], package: npm/@nestjs/core, site: "https://docs.nestjs.com/"}
- {name: Tailwind CSS, aliases: [tailwind, tailwindcss], package: npm/tailwindcss, site: "https://tailwindcss.com/docs"}
- {name: Ant Design, aliases: [antd], package: npm/antd, site: "https://ant.design/"}
- {name: Redux, package: npm/redux, site: "https://redux.js.org/"}
- {name: Zod, package: npm/zod, site: "https://zod.dev/"}
- {name: Axios, package: npm/axios, site: "https://axios.rest/"}
- {name: Prisma, package: npm/prisma, site: "https://www.prisma.io/docs"}
- {name: Socket.IO, package: npm/socket.io, site: "https://socket.io/docs/v4/"}
- {name: Three.js, aliases: [threejs], package: npm/three, site: "https://threejs.org/docs/"}
- {name: D3, aliases: [d3.js], package: npm/d3, site: "https://d3js.org/"}
- {name: Django, package: pypi/django, site: "https://docs.djangoproject.com/en/stable/", versioned: "https://docs.djangoproject.com/en/{major}.{minor}/"}
- {name: Flask, package: pypi/flask, site: "https://flask.palletsprojects.com/en/stable/"}
- {name: FastAPI, package: pypi/fastapi, site: "https://fastapi.tiangolo.com/"}
- {name: Requests, words: [requests], cues: [python, pip, httpadapter, urllib3], package: pypi/requests, site: "https://requests.readthedocs.io/en/latest/"}
- {name: HTTPX, package: pypi/httpx, site: "https://www.python-httpx.org/"}
- {name: aiohttp, package: pypi/aiohttp, site: "https://docs.aiohttp.org/en/stable/"}
- {name: Pydantic, package: pypi/pydantic, site: "https://pydantic.dev/docs/validation/latest/", versioned: "https://pydantic.dev/docs/validation/{major}.{minor}/"}
- {name: SQLAlchemy, package: pypi/sqlalchemy, site: "https://docs.sqlalchemy.org/en/20/", versioned: "https://docs.sqlalchemy.org/en/{major}{minor}/"}
- {name: Celery, package: pypi/celery, site: "https://docs.celeryq.dev/en/stable/", versioned: "https://docs.celeryq.dev/en/v{version}/"}
- {name: Click, words: [click], cues: [python, cli, command, subcommand], package: pypi/click, site: "https://click.palletsprojects.com/en/stable/"}
- {name: Scrapy, package: pypi/scrapy, site: "https://docs.scrapy.org/en/latest/"}
- {name: Ruby on Rails, words: [rails], signs: [activerecord], site: "https://guides.rubyonrails.org/"}
- {name: Laravel, site: "https://laravel.com/framework/docs/"}
- {name: Symfony, site: "https://symfony.com/doc/current/"}
- {name: Spring Boot, aliases: [springboot], site: "https://docs.spring.io/spring-boot/"}
- {name: Spring Framework, aliases: [spring mvc], words: [spring], cues: [java, bean, transaction, annotation, dependency injection, aop, webflux], site: "https://docs.spring.io/spring-framework/reference/"}
- {name: MyBatis, site: "https://mybatis.org/mybatis-3/"}
- {name: Gin, words: [gin], cues: [go, golang, middleware, router, route, binding, handler], package: go/github.com/gin-gonic/gin, site: "https://gin-gonic.com/en/docs/"}
- {name: GORM, package: go/gorm.io/gorm, site: "https://gorm.io/docs/"}
- {name: Cobra, words: [cobra], package: go/github.com/spf13/cobra, site: "https://cobra.dev/"}
- {name: Tokio, package: crates/tokio, site: "https://tokio.rs/tokio/"}
- {name: Serde, package: crates/serde, site: "https://serde.rs/"}

# Data, science and machine learning
- {name: NumPy, package: pypi/numpy, site: "https://numpy.org/doc/stable/", versioned: "https://numpy.org/doc/{major}.{minor}/"}
- {name: pandas, package: pypi/pandas, site: "https://pandas.pydata.org/docs/", versioned: "https://pandas.pydata.org/pandas-docs/version/{major}.{minor}/"}
- {name: Polars, package: pypi/polars, site: "https://docs.pola.rs/"}
- {name: SciPy, package: pypi/scipy, site: "https://docs.scipy.org/doc/scipy/", versioned: "https://docs.scipy.org/doc/scipy-{version}/"}
- {name: Matplotlib, package: pypi/matplotlib, site: "https://matplotlib.org/stable/", versioned: "https://matplotlib.org/{version}/"}
- {name: scikit-learn, aliases: [sklearn], package: pypi/scikit-learn, site: "https://scikit-learn.org/stable/", versioned: "https://scikit-learn.org/{major}.{minor}/"}
- {name: PyTorch, package: pypi/torch, site: "https://docs.pytorch.org/docs/stable/", versioned: "https://docs.pytorch.org/docs/{major}.{minor}/"}
- {name: TensorFlow, package: pypi/tensorflow, site: "https://www.tensorflow.org/guide"}
- {name: Keras, package: pypi/keras, site: "https://keras.io/"}
- {name: PaddlePaddle, aliases: [飞桨], package: pypi/paddlepaddle, site: "https://www.paddlepaddle.org.cn/documentation/docs/zh/"}
- {name: OpenCV, site: "https://docs.opencv.org/4.x/"}
- {name: Apache Spark, aliases: [pyspark], words: [spark], site: "https://spark.apache.org/docs/latest/"}
- {name: Apache Flink, aliases: [flink], site: "https://nightlies.apache.org/flink/flink-docs-stable/"}
- {name: Apache Airflow, words: [airflow], site: "https://airflow.apache.org/docs/apache-airflow/stable/"}
- {name: dbt, site: "https://docs.getdbt.com/"}

# Databases and queues
- {name: PostgreSQL, aliases: [postgres, pgsql], signs: [psql, jsonb, plpgsql], site: "https://www.postgresql.org/docs/current/"}
- {name: MySQL, signs: [innodb], site: "https://dev.mysql.com/doc/refman/8.4/en/"}
- {name: MariaDB, site: "https://mariadb.com/docs/"}
- {name: SQLite, signs: [fts5], site: "https://www.sqlite.org/"}
- {name: SQL Server, aliases: [mssql, t-sql], site: "https://learn.microsoft.com/en-us/sql/"}
- {name: DuckDB, site: "https://duckdb.org/docs/current/"}
- {name: ClickHouse, site: "https://clickhouse.com/docs"}
- {name: TiDB, site: "https://docs.pingcap.com/tidb/stable/"}
- {name: MongoDB, aliases: [mongo], site: "https://www.mongodb.com/docs/manual/"}
- {name: Redis, site: "https://redis.io/docs/latest/"}
- {name: Cassandra, site: "https://cassandra.apache.org/doc/latest/"}
- {name: Elasticsearch, site: "https://www.elastic.co/docs"}
- {name: Neo4j, site: "https://neo4j.com/docs/"}
- {name: etcd, site: "https://etcd.io/docs/"}
- {name: Apache Kafka, aliases: [kafka], site: "https://kafka.apache.org/documentation/"}
- {name: RabbitMQ, site: "https://www.rabbitmq.com/docs"}
- {name: RocketMQ, site: "https://rocketmq.apache.org/docs/"}
- {name: NATS, signs: [jetstream], site: "https://docs.nats.io/"}

# Infrastructure
- {name: Docker, signs: [dockerfile, buildkit], site: "https://docs.docker.com/"}
- {name: Podman, site: "https://docs.podman.io/en/latest/"}
- {name: Kubernetes, aliases: [k8s], signs: [kubectl, kubelet, statefulset], site: "https://kubernetes.io/docs/"}
- {name: Helm, words: [helm], site: "https://helm.sh/docs/"}
- {name: Istio, site: "https://istio.io/latest/docs/"}
- {name: Terraform, site: "https://developer.hashicorp.com/terraform"}
- {name: Ansible, site: "https://docs.ansible.com/ansible/latest/"}
- {name: nginx, site: "https://nginx.org/en/docs/"}
- {name: Apache HTTP Server, aliases: [httpd], signs: [htaccess], site: "https://httpd.apache.org/docs/current/"}
- {name: Caddy, signs: [caddyfile], site: "https://caddyserver.com/docs/"}
- {name: Envoy, site: "https://www.envoyproxy.io/docs/envoy/latest/"}
- {name: Prometheus, aliases: [普罗米修斯], signs: [promql], site: "https://prometheus.io/docs/"}
- {name: Grafana, site: "https://grafana.com/docs/grafana/latest/"}
- {name: OpenTelemetry, aliases: [otel], site: "https://opentelemetry.io/docs/"}
- {name: Amazon S3, aliases: [aws s3, s3], site: "https://docs.aws.amazon.com/AmazonS3/latest/userguide/"}
- {name: AWS Lambda, site: "https://docs.aws.amazon.com/lambda/latest/dg/"}
- {name: DynamoDB, site: "https://docs.aws.amazon.com/amazondynamodb/latest/developerguide/"}
- {name: Cloudflare Workers, site: "https://developers.cloudflare.com/workers/"}
- {name: Stripe, words: [stripe], site: "https://docs.stripe.com/"}
- {name: GitHub Actions, site: "https://docs.github.com/en/actions"}
- {name: GitLab CI, site: "https://docs.gitlab.com/ci/"}
- {name: Jenkins, signs: [jenkinsfile], site: "https://www.jenkins.io/doc/"}

# Tools
- {name: Git, signs: [gitignore, gitattributes], site: "https://git-scm.com/docs"}
- {name: GNU Make, signs: [makefile, makefiles], site: "https://www.gnu.org/software/make/manual/html_node/"}
- {name: CMake, site: "https://cmake.org/cmake/help/latest/"}
- {name: Bazel, site: "https://bazel.build/"}
- {name: Gradle, site: "https://docs.gradle.org/current/userguide/"}
- {name: Maven, site: "https://maven.apache.org/guides/"}
- {name: Cargo, words: [cargo], site: "https://doc.rust-lang.org/cargo/"}
- {name: npm, signs: [package.json], site: "https://docs.npmjs.com/"}
- {name: pnpm, site: "https://pnpm.io/"}
- {name: pip, site: "https://pip.pypa.io/en/stable/"}
- {name: uv, words: [uv], cues: [python, pip, lock, sync, venv, pyproject], site: "https://docs.astral.sh/uv/"}
- {name: Ruff, package: pypi/ruff, site: "https://docs.astral.sh/ruff/"}
- {name: mypy, package: pypi/mypy, site: "https://mypy.readthedocs.io/en/stable/"}
- {name: pytest, package: pypi/pytest, site: "https://docs.pytest.org/en/stable/", versioned: "https://docs.pytest.org/en/{major}.{minor}.x/"}
- {name: Vite, package: npm/vite, site: "https://vite.dev/"}
- {name: webpack, package: npm/webpack, site: "https://webpack.js.org/"}
- {name: ESLint, package: npm/eslint, site: "https://eslint.org/docs/latest/"}
- {name: Jest, package: npm/jest, site: "https://jestjs.io/docs/"}
- {name: Vitest, package: npm/vitest, site: "https://vitest.dev/"}
- {name: Playwright, package: npm/playwright, site: "https://playwright.dev/docs/"}
- {name: Cypress, package: npm/cypress, site: "https://docs.cypress.io/"}
- {name: Selenium, site: "https://www.selenium.dev/documentation/"}
- {name: JUnit, site: "https://docs.junit.org/current/"}
- {name: Sphinx, package: pypi/sphinx, site: "https://www.sphinx-doc.org/en/master/"}
- {name: MkDocs, package: pypi/mkdocs, site: "https://www.mkdocs.org/"}
- {name: FFmpeg, signs: [ffprobe], site: "https://ffmpeg.org/documentation.html"}
- {name: curl, aliases: [libcurl], site: "https://curl.se/docs/"}
- {name: jq, documents: [{title: jq Manual, url: "https://jqlang.org/manual/"}]}
- {name: OpenSSL, site: "https://docs.openssl.org/master/"}
- {name: LLVM, site: "https://llvm.org/docs/"}

# The web platform
- {name: HTML, site: "https://developer.mozilla.org/en-US/docs/Web/HTML"}
- {name: CSS, aliases: [层叠样式表], signs: [flexbox], site: "https://developer.mozilla.org/en-US/docs/Web/CSS"}
- {name: Web APIs, signs: [dom, indexeddb, service worker, web worker, localstorage, abortcontroller, fetch api, webrtc, webgl, webgpu], site: "https://developer.mozilla.org/en-US/docs/Web/API"}
- {name: WebAssembly, aliases: [wasm], site: "https://developer.mozilla.org/en-US/docs/WebAssembly"}
- {name: CORS, aliases: [cross-origin resource sharing, 跨域], documents: [{title: Cross-Origin Resource Sharing, url: "https://developer.mozilla.org/en-US/docs/Web/HTTP/Guides/CORS"}]}
- {name: Content Security Policy, aliases: [内容安全策略], words: [csp], cues: [header, nonce, script, directive], documents: [{title: Content Security Policy Level 3, url: "https://www.w3.org/TR/CSP3/"}]}
- {name: Server-sent events, signs: [eventsource], documents: [{title: Server-sent events, url: "https://html.spec.whatwg.org/multipage/server-sent-events.html"}]}
- {name: WebAuthn, aliases: [passkey, passkeys, 通行密钥], documents: [{title: Web Authentication, url: "https://www.w3.org/TR/webauthn-3/"}]}
- {name: WCAG, aliases: [网页无障碍], documents: [{title: Web Content Accessibility Guidelines 2.2, url: "https://www.w3.org/TR/WCAG22/"}]}
- {name: WAI-ARIA, aliases: [aria], site: "https://www.w3.org/WAI/ARIA/apg/"}

# Protocols, formats and standards
- {name: OAuth 2.0, aliases: [oauth, 开放授权], signs: [pkce], documents: [
    {title: "RFC 7636: Proof Key for Code Exchange", url: "https://www.rfc-editor.org/rfc/rfc7636.html", for: [pkce, proof key, code verifier, code challenge]},
    {title: "RFC 8628: Device Authorization Grant", url: "https://www.rfc-editor.org/rfc/rfc8628.html", for: [device, 设备]},
    {title: "RFC 6750: Bearer Token Usage", url: "https://www.rfc-editor.org/rfc/rfc6750.html", for: [bearer]},
    {title: "RFC 7009: Token Revocation", url: "https://www.rfc-editor.org/rfc/rfc7009.html", for: [revocation, revoke]},
    {title: "RFC 7662: Token Introspection", url: "https://www.rfc-editor.org/rfc/rfc7662.html", for: [introspection]},
    {title: "RFC 7591: Dynamic Client Registration", url: "https://www.rfc-editor.org/rfc/rfc7591.html", for: [registration]},
    {title: "RFC 8252: OAuth 2.0 for Native Apps", url: "https://www.rfc-editor.org/rfc/rfc8252.html", for: [native, mobile]},
    {title: "RFC 8414: Authorization Server Metadata", url: "https://www.rfc-editor.org/rfc/rfc8414.html", for: [metadata, discovery]},
    {title: "RFC 8693: Token Exchange", url: "https://www.rfc-editor.org/rfc/rfc8693.html", for: [token exchange]},
    {title: "RFC 9449: Demonstrating Proof of Possession", url: "https://www.rfc-editor.org/rfc/rfc9449.html", for: [dpop, proof of possession]},
    {title: "RFC 9700: Best Current Practice for OAuth 2.0 Security", url: "https://www.rfc-editor.org/rfc/rfc9700.html", for: [security, rotation, 安全]},
    {title: "RFC 6749: The OAuth 2.0 Authorization Framework", url: "https://www.rfc-editor.org/rfc/rfc6749.html"}]}
- {name: OpenID Connect, aliases: [oidc], documents: [
    {title: OpenID Connect Discovery 1.0, url: "https://openid.net/specs/openid-connect-discovery-1_0.html", for: [discovery, well-known]},
    {title: OpenID Connect Core 1.0, url: "https://openid.net/specs/openid-connect-core-1_0.html"}]}
- {name: JWT, aliases: [json web token, json web tokens], signs: [jwks, jwk, jws, jwe], documents: [
    {title: "RFC 7517: JSON Web Key", url: "https://www.rfc-editor.org/rfc/rfc7517.html", for: [jwk]},
    {title: "RFC 7515: JSON Web Signature", url: "https://www.rfc-editor.org/rfc/rfc7515.html", for: [jws, signature, signing, 签名]},
    {title: "RFC 7516: JSON Web Encryption", url: "https://www.rfc-editor.org/rfc/rfc7516.html", for: [jwe, encryption]},
    {title: "RFC 8725: JSON Web Token Best Current Practices", url: "https://www.rfc-editor.org/rfc/rfc8725.html", for: [security, best practice, algorithm, 安全]},
    {title: "RFC 7519: JSON Web Token", url: "https://www.rfc-editor.org/rfc/rfc7519.html"}]}
- {name: HTTP, aliases: [超文本传输协议], signs: [etag, cache-control, retry-after, set-cookie, hsts], documents: [
    {title: "RFC 9111: HTTP Caching", url: "https://www.rfc-editor.org/rfc/rfc9111.html", for: [cache, caching, freshness, 缓存]},
    {title: "RFC 6265: HTTP State Management Mechanism", url: "https://www.rfc-editor.org/rfc/rfc6265.html", for: [cookie]},
    {title: "RFC 9112: HTTP/1.1", url: "https://www.rfc-editor.org/rfc/rfc9112.html", for: [chunked, keep-alive, pipelining, smuggling]},
    {title: "RFC 9457: Problem Details for HTTP APIs", url: "https://www.rfc-editor.org/rfc/rfc9457.html", for: [problem details]},
    {title: "RFC 6797: HTTP Strict Transport Security", url: "https://www.rfc-editor.org/rfc/rfc6797.html", for: [hsts, strict transport]},
    {title: "RFC 6585: Additional HTTP Status Codes", url: "https://www.rfc-editor.org/rfc/rfc6585.html", for: ["429", too many requests]},
    {title: "RFC 7578: multipart/form-data", url: "https://www.rfc-editor.org/rfc/rfc7578.html", for: [multipart, form-data]},
    {title: "RFC 9110: HTTP Semantics", url: "https://www.rfc-editor.org/rfc/rfc9110.html"}]}
- {name: HTTP/2, documents: [{title: "RFC 9113: HTTP/2", url: "https://www.rfc-editor.org/rfc/rfc9113.html"}]}
- {name: HTTP/3, documents: [{title: "RFC 9114: HTTP/3", url: "https://www.rfc-editor.org/rfc/rfc9114.html"}]}
- {name: QUIC, documents: [{title: "RFC 9000: QUIC", url: "https://www.rfc-editor.org/rfc/rfc9000.html"}]}
- {name: WebSocket, aliases: [websockets], documents: [{title: "RFC 6455: The WebSocket Protocol", url: "https://www.rfc-editor.org/rfc/rfc6455.html"}]}
- {name: TLS, aliases: [传输层安全], signs: [mtls], documents: [
    {title: "RFC 5246: TLS 1.2", url: "https://www.rfc-editor.org/rfc/rfc5246.html", for: ["1.2"]},
    {title: "RFC 8446: TLS 1.3", url: "https://www.rfc-editor.org/rfc/rfc8446.html"}]}
- {name: X.509, aliases: [数字证书], documents: [{title: "RFC 5280: X.509 Certificate and CRL Profile", url: "https://www.rfc-editor.org/rfc/rfc5280.html"}]}
- {name: ACME, words: [acme], cues: [certificate, challenge, protocol], documents: [{title: "RFC 8555: Automatic Certificate Management Environment", url: "https://www.rfc-editor.org/rfc/rfc8555.html"}]}
- {name: TCP, aliases: [传输控制协议], signs: [三次握手], documents: [
    {title: "RFC 5681: TCP Congestion Control", url: "https://www.rfc-editor.org/rfc/rfc5681.html", for: [congestion, slow start, 拥塞]},
    {title: "RFC 9293: Transmission Control Protocol", url: "https://www.rfc-editor.org/rfc/rfc9293.html"}]}
- {name: IPv6, documents: [
    {title: "RFC 4291: IPv6 Addressing Architecture", url: "https://www.rfc-editor.org/rfc/rfc4291.html", for: [address, addressing, 地址]},
    {title: "RFC 8200: IPv6", url: "https://www.rfc-editor.org/rfc/rfc8200.html"}]}
- {name: DNS, aliases: [域名系统, 域名解析], signs: [dnssec], documents: [
    {title: "RFC 4033: DNS Security", url: "https://www.rfc-editor.org/rfc/rfc4033.html", for: [dnssec]},
    {title: "RFC 8484: DNS Queries over HTTPS", url: "https://www.rfc-editor.org/rfc/rfc8484.html", for: [doh, over https]},
    {title: "RFC 1035: Domain Names", url: "https://www.rfc-editor.org/rfc/rfc1035.html"}]}
- {name: SMTP, aliases: [简单邮件传输协议], signs: [dkim, dmarc, spf], documents: [
    {title: "RFC 6376: DomainKeys Identified Mail", url: "https://www.rfc-editor.org/rfc/rfc6376.html", for: [dkim]},
    {title: "RFC 7489: DMARC", url: "https://www.rfc-editor.org/rfc/rfc7489.html", for: [dmarc]},
    {title: "RFC 7208: Sender Policy Framework", url: "https://www.rfc-editor.org/rfc/rfc7208.html", for: [spf]},
    {title: "RFC 5321: Simple Mail Transfer Protocol", url: "https://www.rfc-editor.org/rfc/rfc5321.html"}]}
- {name: URI, aliases: [统一资源标识符], signs: [percent-encoding], documents: [{title: "RFC 3986: URI Generic Syntax", url: "https://www.rfc-editor.org/rfc/rfc3986.html"}]}
- {name: UUID, aliases: [uuidv], documents: [{title: "RFC 9562: Universally Unique IDentifiers", url: "https://www.rfc-editor.org/rfc/rfc9562.html"}]}
- {name: TOTP, aliases: [动态口令], documents: [{title: "RFC 6238: Time-Based One-Time Password Algorithm", url: "https://www.rfc-editor.org/rfc/rfc6238.html"}]}
- {name: Argon2, documents: [{title: "RFC 9106: Argon2", url: "https://www.rfc-editor.org/rfc/rfc9106.html"}]}
- {name: robots.txt, aliases: [爬虫协议], documents: [{title: "RFC 9309: Robots Exclusion Protocol", url: "https://www.rfc-editor.org/rfc/rfc9309.html"}]}
- {name: JSON, documents: [
    {title: "RFC 7396: JSON Merge Patch", url: "https://www.rfc-editor.org/rfc/rfc7396.html", for: [merge patch]},
    {title: "RFC 6902: JSON Patch", url: "https://www.rfc-editor.org/rfc/rfc6902.html", for: [json patch]},
    {title: "RFC 6901: JSON Pointer", url: "https://www.rfc-editor.org/rfc/rfc6901.html", for: [json pointer]},
    {title: "RFC 8259: The JSON Data Interchange Format", url: "https://www.rfc-editor.org/rfc/rfc8259.html"}]}
- {name: JSON Schema, site: "https://json-schema.org/understanding-json-schema"}
- {name: JSON-RPC, aliases: [jsonrpc], documents: [{title: JSON-RPC 2.0 Specification, url: "https://www.jsonrpc.org/specification"}]}
- {name: CSV, documents: [{title: "RFC 4180: Common Format for CSV Files", url: "https://www.rfc-editor.org/rfc/rfc4180.html"}]}
- {name: YAML, documents: [{title: YAML 1.2.2, url: "https://yaml.org/spec/1.2.2/"}]}
- {name: TOML, documents: [{title: TOML 1.0.0, url: "https://toml.io/en/v1.0.0"}]}
- {name: CommonMark, documents: [{title: CommonMark Spec, url: "https://spec.commonmark.org/0.31.2/"}]}
- {name: Unicode, aliases: [统一码, 万国码], signs: [grapheme, nfkc], documents: [
    {title: Unicode Normalization Forms, url: "https://www.unicode.org/reports/tr15/", for: [normalization, nfc, nfd, nfkc]},
    {title: Unicode Text Segmentation, url: "https://www.unicode.org/reports/tr29/", for: [grapheme, segmentation]},
    {title: Unicode Bidirectional Algorithm, url: "https://www.unicode.org/reports/tr9/", for: [bidi, bidirectional]},
    {title: "UTF-8, UTF-16, UTF-32 and BOM", url: "https://www.unicode.org/faq/utf_bom.html"}]}
- {name: Semantic Versioning, aliases: [semver, 语义化版本], documents: [{title: Semantic Versioning 2.0.0, url: "https://semver.org/"}]}
- {name: OpenAPI, aliases: [swagger], documents: [{title: OpenAPI Specification, url: "https://spec.openapis.org/oas/latest.html"}]}
- {name: GraphQL, site: "https://graphql.org/learn/"}
- {name: gRPC, site: "https://grpc.io/docs/"}
- {name: Protocol Buffers, aliases: [protobuf, proto3], site: "https://protobuf.dev/"}
- {name: MQTT, documents: [{title: MQTT Version 5.0, url: "https://docs.oasis-open.org/mqtt/mqtt/v5.0/mqtt-v5.0.html"}]}
- {name: Model Context Protocol, aliases: [mcp, 模型上下文协议], site: "https://modelcontextprotocol.io/"}
- {name: OWASP, signs: [xss, csrf, ssrf, sql injection, sql注入, 跨站脚本], site: "https://cheatsheetseries.owasp.org/"}
