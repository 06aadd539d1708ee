# The output is JavaScript alone, so a build for another platform need not be emulated.
FROM --platform=$BUILDPLATFORM node:26-alpine AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN node deploy/build.mjs
# Everything but Bull Board is in the bundle.
RUN npm uninstall --omit=dev --omit=optional --ignore-scripts \
  $(node -p "Object.keys(require('./package.json').dependencies).filter((name) => !/bull/.test(name)).join(' ')")

# Runs test/cluster against the cluster of KUBECONFIG, from a pod in that cluster. See .github/workflows/ci.yml.
FROM node:26-bookworm AS cluster-tests
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
RUN apt-get update && apt-get install --yes --no-install-recommends iproute2 jq
WORKDIR /src
COPY . .
RUN npm ci
ENV PGHERD_TEST_CLUSTER=kubeconfig
CMD ["npm", "run", "test:cluster"]

FROM node:26-alpine
LABEL org.opencontainers.image.title=pgherd org.opencontainers.image.licenses=MIT
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/dist dist
RUN ln -s /app/dist/pgherd.js /usr/local/bin/pgherd
# Left alone, Node.js sets aside up to 130 MB for young objects, and is hardly faster for it.
ENV NODE_ENV=production NODE_OPTIONS=--max-semi-space-size=8 PGHERD_HTTP_HOST=0.0.0.0
# Any uid will do: pgherd writes no file.
USER 10001:10001
EXPOSE 8080
ENTRYPOINT ["pgherd"]
CMD ["run"]
