# The dedicated server. From the top of a clone:
#   docker build -f deploy/Dockerfile -t constrictor-server .
#   docker run --rm -p 27460:27460/udp -v constrictor:/home/constrictor constrictor-server server

FROM debian:13 AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates gcc libc6-dev python3 python3-dev python3-venv
COPY . /source
RUN python3 /source/run.py export --out /builds

# The build carries its own Python and libraries, and needs only a shell.
FROM debian:13-slim
RUN useradd --uid 10001 --create-home constrictor
COPY --from=build /builds/server /opt/constrictor
USER 10001
WORKDIR /home/constrictor
EXPOSE 27460/udp
ENTRYPOINT ["/opt/constrictor/constrictor"]
CMD ["server"]
