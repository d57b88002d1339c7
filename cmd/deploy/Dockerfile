# From the repository's root: docker build -f cmd/deploy/Dockerfile -t falaj:local .
FROM golang:1.26 AS build
# With no VERSION, Go names the build after the commit.
ARG VERSION=
WORKDIR /src
RUN --mount=type=bind,target=. --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -ldflags="-s -w -X main.release=$VERSION" -o /falaj ./cmd/falaj && \
    cmd/deploy/notices.sh > /THIRD-PARTY.txt

FROM alpine:3.22
COPY --from=build /falaj /usr/local/bin/falaj
COPY --from=build /THIRD-PARTY.txt /usr/share/doc/falaj/
# A new volume takes its owner and mode from this folder.
RUN mkdir -m 0700 /data && chown 65532:65532 /data
VOLUME /data
USER 65532:65532
ENV FALAJ_DATA=/data
EXPOSE 8080
ENTRYPOINT ["falaj"]
CMD ["serve"]
