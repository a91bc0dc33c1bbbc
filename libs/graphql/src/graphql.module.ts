import { Module } from '@nestjs/common';
import { Graph } from './graph.js';
import { GraphqlController } from './graphql.controller.js';

@Module({ controllers: [GraphqlController], providers: [Graph] })
export class GraphqlModule {}
