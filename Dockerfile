# The image holds stargrid alone. TLUSTY is mounted into the server, which hands it to the workers.
# A recent Debian, because your programs need a C library at least as new as the one that they were linked with.
FROM node:24-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY LICENSE tsconfig*.json *.ts ./
COPY bin bin
COPY shared shared
COPY engines engines
COPY stages stages
COPY workers workers
COPY analysis analysis
COPY grids grids
COPY export export
COPY sniffers sniffers
COPY server server
COPY cli cli
COPY dashboard dashboard
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-trixie-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends libgfortran5 libgomp1 \
  && if [ "$(dpkg --print-architecture)" = amd64 ]; then apt-get install -y --no-install-recommends libquadmath0; fi \
  && rm -rf /var/lib/apt/lists/*
# A new volume takes its owner from the folder that it is mounted on.
RUN install -d -o node -g node /data /secrets/all /secrets/mongo /secrets/redis /secrets/stores /secrets/server /secrets/worker
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/bin bin
COPY --from=build /app/dist dist
COPY configs/quickstart.yaml configs/sniffers.yaml configs/grid.schema.json configs/
COPY deploy/compose deploy/compose
COPY deploy/compose/stargrid /usr/local/bin/
ENV NODE_ENV=production STARGRID_HOME=/data STARGRID_APP=/app STARGRID_SECRETS=/secrets
# The user "node". Kubernetes can tell only from a number that it is not root.
USER 1000:1000
WORKDIR /data
EXPOSE 8080
ENTRYPOINT ["stargrid"]
CMD ["--help"]
