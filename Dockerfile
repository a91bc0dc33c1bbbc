# Debian, not Alpine: the local chain and the file locks come as binaries for glibc.
FROM node:20-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:20-bookworm-slim
ENV NODE_ENV=production COUNTERFOIL_HOST=0.0.0.0 COUNTERFOIL_DATA_DIR=/data
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN chmod +x dist/apps/cli/src/main.js \
  && ln -s /app/dist/apps/cli/src/main.js /usr/local/bin/counterfoil \
  && install -d -o node -g node -m 700 /data
USER node
VOLUME /data
EXPOSE 4020
# It asks its own loopback, which no certificate names.
HEALTHCHECK --interval=15s --timeout=10s --start-period=90s CMD ["node", "-e", "const { COUNTERFOIL_PORT: port, COUNTERFOIL_TLS_CERT: tls } = process.env; (tls ? https : http).get({ host: '127.0.0.1', port: port || 4020, path: '/health', rejectUnauthorized: false }, ({ statusCode }) => process.exit(statusCode === 200 ? 0 : 1))"]
ENTRYPOINT ["counterfoil"]
CMD ["serve"]
