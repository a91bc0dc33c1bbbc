import { Module } from '@nestjs/common';
import { ChecksModule } from '#checks';
import { CheckConceptHandler } from './check-concept.js';
import { ConceptParser } from './concept-parser.js';
import { OkfController } from './okf.controller.js';
import { Stamper } from './stamper.js';

@Module({
  imports: [ChecksModule],
  controllers: [OkfController],
  providers: [ConceptParser, Stamper, CheckConceptHandler],
})
export class OkfModule {}
