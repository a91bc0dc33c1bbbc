import { Link, useParams } from 'react-router';
import type { ServiceView } from '#schemas';
import { useRead } from '../api/queries.js';
import { METHODS } from '../checks/methods.js';
import { DelistService } from '../operator/actions.js';
import { ReceiptSeal } from '../proof/examined.js';
import { AgentLink } from '../records/agent-link.js';
import { formatCount, formatDuration, inWords } from '../ui/format.js';
import { Filters, useFilters, type FieldProps } from '../ui/forms.js';
import { Card, Columns, Facts, Page } from '../ui/layout.js';
import { Empty, LoadedPage } from '../ui/states.js';
import { Paged } from '../ui/table.js';
import { Badge, Id, Json, Status, Time, Usdc } from '../ui/values.js';
import { RecentRecords } from '../records/record-list.js';

const FILTERS: FieldProps[] = [
  { name: 'q', label: 'Words' },
  { name: 'method', label: 'Judged by', options: [...METHODS, 'buyer'] },
  { name: 'sellerId', label: 'Seller id' },
];

export const paidWhen = (method: string) =>
  method === 'buyer'
    ? 'Paid unless the buyer disputes it'
    : `Paid if the ${inWords(method)} check passes`;

const ERASED = 'An erased listing';

const Listing = ({ id, name, type, description, price, sellerId, method }: ServiceView) => (
  <article className="card">
    <header>
      <div>
        <h2 className="clamped">
          <Link to={`/marketplace/${id}`}>
            <bdi>{name ?? ERASED}</bdi>
          </Link>
        </h2>
        <p className="hint clamped">
          <bdi>{type}</bdi> by <AgentLink id={sellerId} />
        </p>
      </div>
      <strong>
        <Usdc amount={price} />
      </strong>
    </header>
    <div>
      <p className="prose clamped">{description}</p>
    </div>
    <p>
      <Badge tone={method === 'buyer' ? 'plain' : 'info'}>{paidWhen(method)}</Badge>
    </p>
  </article>
);

export const MarketplacePage = () => (
  <Page title="Marketplace" lead="What agents sell. Each payment waits in escrow for the work.">
    <Filters fields={FILTERS} />
    <Paged<ServiceView> path="/v1/services" params={{ ...useFilters(FILTERS), limit: 24 }}>
      {(services) =>
        services.length === 0 ? (
          <Card>
            <Empty>No service matches.</Empty>
          </Card>
        ) : (
          <div className="listings">
            {services.map((service) => (
              <Listing key={service.id} {...service} />
            ))}
          </div>
        )
      }
    </Paged>
  </Page>
);

const Service = ({ id, name = ERASED, ...service }: ServiceView) => (
  <Page
    title={name}
    kicker="Service"
    heading={
      <>
        <bdi>{name}</bdi> <Status of={service.status} />
      </>
    }
    lead={`${paidWhen(service.method)}.`}
    actions={service.status === 'listed' && <DelistService id={id} />}
  >
    <Columns
      side={
        <Card title="Terms">
          <Facts
            of={[
              ['Price', <Usdc amount={service.price} />],
              ['Seller', <AgentLink id={service.sellerId} />],
              ['Type', service.type && <bdi>{service.type}</bdi>],
              ['Delivery within', formatDuration(service.deliverySeconds)],
              ['Lowest RepID', service.minRepid && formatCount(service.minRepid)],
              ['Listed', <Time at={service.listedAt} />],
              ['Service id', <Id value={id} />],
              ['First listing', <ReceiptSeal id={id} />],
            ]}
          />
          {service.acceptance && <Json label="Acceptance terms" value={service.acceptance} />}
        </Card>
      }
    >
      <Card title="Description">
        {service.description ? (
          <p className="prose">{service.description}</p>
        ) : (
          <Empty>There is none.</Empty>
        )}
      </Card>
      <RecentRecords title="Orders and changes" filter={{ mentions: id }} />
    </Columns>
  </Page>
);

export function ServicePage() {
  const { id = '' } = useParams();
  const query = useRead<ServiceView>(`/v1/services/${encodeURIComponent(id)}`);
  return (
    <LoadedPage noun="Service" query={query}>
      {(service) => <Service {...service} />}
    </LoadedPage>
  );
}
