import { HttpClient, httpResource } from "@angular/common/http";
import { Component, CUSTOM_ELEMENTS_SCHEMA, inject, signal } from "@angular/core";
import type { RetryDetail, Thumb } from "response-feedback";
import "response-feedback/feedback-tile";
import "response-feedback/message-feedback";
import { firstValueFrom } from "rxjs";

interface Page {
  messages: {
    id: string;
    role: string;
    content: { text?: string }[];
    metadata?: { feedback?: Thumb };
  }[];
}

@Component({
  selector: "app-chat",
  schemas: [CUSTOM_ELEMENTS_SCHEMA],
  template: `
    @for (message of page.value()?.messages; track message.id) {
      @let text = message.content[0].text;
      <p [hidden]="!text">{{ text }}</p>
      <!-- A call for a tool has no text, and is not its turn's last message. -->
      @if (message.role === "assistant" && text) {
        <message-feedback
          [messageId]="message.id"
          [feedback]="thumbsIncluded() ? (message.metadata?.feedback ?? null) : undefined"
          (feedback-change)="tile.refresh()"
          (feedback-retry)="retry($event.detail)"
        />
      }
    }
    <p role="alert">{{ problem() }}</p>
    <feedback-tile #tile [sessionId]="sessionId" />
  `,
})
export class Chat {
  private readonly http = inject(HttpClient);
  protected readonly sessionId = "travel-policy";
  protected readonly page = httpResource<Page>(() => `/api/sessions/${this.sessionId}/messages`);
  protected readonly problem = signal("");

  /** If not, the elements ask for the thumbs themselves. */
  protected thumbsIncluded() {
    return this.page.headers()?.get("X-Response-Feedback-Thumbs") === "included";
  }

  protected retry({ reason, link }: RetryDetail) {
    this.problem.set("");
    const sending = this.send(`Try again. The problem: ${reason ?? "other"}.`);
    link(sending).catch(() => this.problem.set("The retry was not sent."));
  }

  /** Resolves to the index of the message that it sent. */
  private async send(text: string) {
    const turn = this.http.post<Page>(`/api/sessions/${this.sessionId}/turns`, { text });
    const { messages } = await firstValueFrom(turn);
    this.page.update((page) => ({ messages: [...(page?.messages ?? []), ...messages] }));
    return Number(messages[0].id.split("-").at(-1));
  }
}
