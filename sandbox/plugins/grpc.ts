import * as grpc from "@grpc/grpc-js";

export type Methods = Record<string, (request: never) => Promise<unknown>>;

/** Serves async functions as unary methods. A thrown error's message and `metadata` go to the caller. */
export function serve(server: grpc.Server, service: grpc.ServiceDefinition, methods: Methods): void {
  const handlers = Object.entries(methods).map(([name, method]) => {
    const handler: grpc.handleUnaryCall<unknown, unknown> = ({ request }, done) =>
      method(request as never).then(
        (reply) => done(null, reply),
        (error) => done({ code: grpc.status.UNKNOWN, details: error.message, metadata: error.metadata }),
      );
    return [name, handler];
  });
  server.addService(service, Object.fromEntries(handlers));
}
